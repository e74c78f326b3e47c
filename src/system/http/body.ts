/** Reads a body within its limit. got decodes only a single encoding in its usual spelling, and hands on any other. */
import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { ZlibOptions } from "node:zlib";
import { describeError, errorCode } from "../../text/errors.ts";
import { LIMITS, overLimit, type SizeLimit } from "../../text/limits.ts";

export const ACCEPT_ENCODING = "gzip, deflate, br";

const START = { bytes: 16 * 1024, wait: 500 };
/** What servers call a body that needs no decoding. Some give its charset. */
const NO_ENCODING = /^(identity|none|binary|[78]bit|(aws-)?chunked|(us-)?ascii|(utf|iso|windows)[-\d]+)$/;
/** As many as curl takes. */
const MOST_ENCODINGS = 5;
/** Where no flag announces further fields. */
const GZIP = { flagsAt: 3, dataAt: 10 };
/** In zlib, Brotli and Zstandard alike: give what there is, and expect no end. */
const FLUSH = 1;

export async function readAll(stream: Readable, headers: IncomingHttpHeaders, limit: SizeLimit): Promise<Buffer> {
  const chunks: Buffer[] = [];
  if (await readPast(limit.bytes, stream, chunks)) throw new Error(`the answer is ${overLimit(limit)}`);
  return decodeAll(Buffer.concat(chunks), headers, limit);
}

/** The status is the answer. Whatever comes of the body only helps to explain it, so nothing here is an error. */
export async function readStart(stream: Readable, headers: IncomingHttpHeaders): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const timer = setTimeout(() => stream.destroy(), START.wait);
  await readPast(START.bytes, stream, chunks).catch(() => {});
  clearTimeout(timer);
  const decoded = await decodeAll(Buffer.concat(chunks), headers, LIMITS.body, FLUSH).catch(() => Buffer.alloc(0));
  return decoded.subarray(0, START.bytes);
}

/** Whether there were more than so many bytes. It stops there. */
async function readPast(bytes: number, stream: Readable, chunks: Buffer[]): Promise<boolean> {
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > bytes) return true;
  }
  return false;
}

/** Undoes each encoding that the headers name. What is still encoded would pass any `not-contains`, so it is an error. */
async function decodeAll(
  body: Buffer,
  headers: IncomingHttpHeaders,
  limit: SizeLimit,
  finishFlush?: number,
): Promise<Buffer> {
  const named = `${headers["content-encoding"] ?? ""},${headers["transfer-encoding"] ?? ""}`.toLowerCase();
  const encodings = named.split(/[\s,]+/).filter((name) => body.length > 0 && name && !NO_ENCODING.test(name));
  if (encodings.length > MOST_ENCODINGS) throw new Error(`the body has more than ${MOST_ENCODINGS} encodings`);
  let rest = body;
  for (const encoding of encodings.reverse()) {
    const decoded = await decode(encoding, rest, { maxOutputLength: limit.bytes, finishFlush }).catch((error) => {
      if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw new Error(`the answer is ${overLimit(limit)}`);
      throw new Error(`the body cannot be decoded as ${encoding}: ${describeError(error)}`);
    });
    if (!decoded) throw new Error(`the body's encoding "${encoding.slice(0, 40)}" is not supported`);
    rest = decoded;
  }
  return rest;
}

type Decompress = (body: Buffer, options: ZlibOptions, done: (error: Error | null, result: Buffer) => void) => void;

/** `undefined` for an encoding that is not known. Node has Zstandard from 22.15 on. */
async function decode(encoding: string, body: Buffer, options: ZlibOptions): Promise<Buffer | undefined> {
  const { unzip, inflateRaw, brotliDecompress, ...more } = await import("node:zlib");
  const { zstdDecompress } = more as { zstdDecompress?: Decompress };
  const { promisify } = await import("node:util");
  const run = (decompress: Decompress, from = 0): Promise<Buffer> =>
    promisify(decompress)(body.subarray(from), options);
  const name = encoding.replace(/^x-/, "");
  if (name === "br") return run(brotliDecompress);
  if (name === "zstd") return zstdDecompress && run(zstdDecompress);
  if (name !== "gzip" && name !== "deflate") return undefined;
  return run(unzip).catch((error) => {
    // deflate comes with zlib's wrapper or without.
    if (name === "deflate" && errorCode(error) === "Z_DATA_ERROR") return run(inflateRaw);
    // Some servers leave out gzip's checksum. The data inside still shows whether it is whole.
    if (name === "gzip" && errorCode(error) === "Z_BUF_ERROR" && body[GZIP.flagsAt] === 0)
      return run(inflateRaw, GZIP.dataAt);
    throw error;
  });
}
