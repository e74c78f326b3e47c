/** got decodes only a single encoding in its usual spelling, and hands on any other body as it came. */
import type { IncomingHttpHeaders } from "node:http";
import type { ZlibOptions } from "node:zlib";
import { describeError, errorCode } from "../../text/errors.ts";
import { overLimit, type SizeLimit } from "../../text/limits.ts";

export const ACCEPT_ENCODING = "gzip, deflate, br";

/** What servers call a body that needs no decoding. Some give its charset. */
const NO_ENCODING = /^(identity|none|binary|[78]bit|(aws-)?chunked|(us-)?ascii|(utf|iso|windows)[-\d]+)$/;
/** As many as curl takes. */
const MOST_ENCODINGS = 5;
/** Where no flag announces further fields. */
const GZIP = { flagsAt: 3, dataAt: 10 };
/** In zlib, Brotli and Zstandard alike: give what there is, and expect no end. */
const FLUSH = 1;

type Decoder = (body: Buffer) => Promise<Buffer>;
/** Node has Zstandard from 22.15 on. */
type Zlib = Pick<typeof import("node:zlib"), "unzip" | "inflateRaw" | "brotliDecompress"> & {
  zstdDecompress?: Decompress;
};
type Decompress = (body: Buffer, options: ZlibOptions, done: (error: Error | null, result: Buffer) => void) => void;

/** Undoes each encoding that the headers name. What is still encoded would pass any `not-contains`, so it is an error. */
export async function decompress(
  body: Buffer,
  headers: IncomingHttpHeaders,
  limit: SizeLimit,
  { mayBeCut = false } = {},
): Promise<Buffer> {
  const named = `${headers["content-encoding"] ?? ""},${headers["transfer-encoding"] ?? ""}`.toLowerCase();
  const encodings = named.split(/[\s,]+/).filter((name) => name && !NO_ENCODING.test(name));
  if (body.length === 0 || encodings.length === 0) return body;
  if (encodings.length > MOST_ENCODINGS) throw new Error(`the body has more than ${MOST_ENCODINGS} encodings`);
  const decoders = await loadDecoders({ maxOutputLength: limit.bytes, finishFlush: mayBeCut ? FLUSH : undefined });
  let decoded = body;
  for (const encoding of encodings.reverse()) {
    const decode = decoders.get(encoding.replace(/^x-/, ""));
    if (!decode) throw new Error(`the body's encoding "${encoding.slice(0, 40)}" is not supported`);
    decoded = await decode(decoded).catch((error) => {
      if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw new Error(`the answer is ${overLimit(limit)}`);
      throw new Error(`the body cannot be decoded as ${encoding}: ${describeError(error)}`);
    });
  }
  return decoded;
}

async function loadDecoders(options: ZlibOptions): Promise<Map<string, Decoder | undefined>> {
  const zlib: Zlib = await import("node:zlib");
  const { promisify } = await import("node:util");
  const decoder =
    (run: Decompress): Decoder =>
    (body) =>
      promisify(run)(body, options);
  const [unzip, inflateRaw] = [decoder(zlib.unzip), decoder(zlib.inflateRaw)];
  // Some servers leave out the checksum at its end. The data inside still shows whether it is whole.
  const gunzip: Decoder = (body) =>
    unzip(body).catch((error) => {
      if (errorCode(error) !== "Z_BUF_ERROR" || body[GZIP.flagsAt] !== 0) throw error;
      return inflateRaw(body.subarray(GZIP.dataAt));
    });
  // It comes with zlib's wrapper or without.
  const inflate: Decoder = (body) =>
    unzip(body).catch((error) => {
      if (errorCode(error) !== "Z_DATA_ERROR") throw error;
      return inflateRaw(body);
    });
  return new Map([
    ["gzip", gunzip],
    ["deflate", inflate],
    ["br", decoder(zlib.brotliDecompress)],
    ["zstd", zlib.zstdDecompress && decoder(zlib.zstdDecompress)],
  ]);
}
