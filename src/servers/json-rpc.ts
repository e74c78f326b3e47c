/** JSON-RPC's framing on stdio, which MCP shares: one message a line. */

import { print } from "../system/terminal.ts";
import { isTable, parseJson, type Table, toJson } from "../text/json.ts";
import { LIMITS, overLimit } from "../text/limits.ts";

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

/** A number that JavaScript would round, such as a 64-bit id, as it was written. */
class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }
}

export type Id = string | number | ExactNumber | null;

const NEWLINE = 0x0a;

/**
 * Serves until stdin has ended and each request is answered. A slow request holds up no other. `answer` gives nothing
 * for a notification.
 */
export async function serveLines(
  answer: (message: unknown) => Table | undefined | Promise<Table | undefined>,
  takesBatches = (): boolean => true,
): Promise<void> {
  async function respond(line: string | undefined): Promise<Table | Table[] | undefined> {
    if (line === undefined)
      return failure(null, INVALID_REQUEST, `Invalid Request: it is ${overLimit(LIMITS.rpcMessage)}`);
    const message = parseJson(line);
    if (message === undefined) return failure(null, PARSE_ERROR, "Parse error");
    keepIdsExact([message].flat(), line);
    if (!Array.isArray(message) || message.length === 0 || !takesBatches()) return answer(message);
    const responses = (await Promise.all(message.map(answer))).filter((response) => response !== undefined);
    return responses.length > 0 ? responses : undefined;
  }

  const running = new Set<Promise<void>>();
  for await (const line of readLines(process.stdin)) {
    const responding = respond(line).then((response) => {
      running.delete(responding);
      if (response) print(formatResponse(response));
    });
    running.add(responding);
    // What needs no I/O is answered before the next line is read: in order, and under the version just agreed.
    await new Promise((resolve) => setImmediate(resolve));
  }
  await Promise.all(running);
}

/** Unlike `readline`, it takes U+2028 for text, and holds no line that is over the limit: that one is `undefined`. */
async function* readLines(input: AsyncIterable<Buffer>): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  const add = (part: Buffer): void => {
    size += part.length;
    if (size <= LIMITS.rpcMessage.bytes) parts.push(part);
  };
  const finish = (): (string | undefined)[] => {
    const line = size <= LIMITS.rpcMessage.bytes ? Buffer.concat(parts).toString().trim() : undefined;
    [parts, size] = [[], 0];
    return line === "" ? [] : [line];
  };

  for await (let chunk of input) {
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE)) {
      add(chunk.subarray(0, end));
      chunk = chunk.subarray(end + 1);
      yield* finish();
    }
    add(chunk);
  }
  yield* finish();
}

const STRING_OR_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*")|-?\d[\d.eE+-]*/g;

/** Node 20's `JSON.parse` does not show a number's source, so the line is read again with its numbers in quotes. */
function keepIdsExact(requests: unknown[], line: string): void {
  let quoted: Table[] | undefined;
  for (const [index, request] of requests.entries()) {
    if (!isTable(request) || typeof request.id !== "number" || Number.isSafeInteger(request.id)) continue;
    quoted ??= [JSON.parse(line.replace(STRING_OR_NUMBER, (token, string?: string) => string ?? `"${token}"`))].flat();
    request.id = new ExactNumber(`${quoted[index]?.id}`);
  }
}

/** The line for one response, or for those to a batch. */
function formatResponse(response: Table | Table[]): string {
  if (Array.isArray(response)) return `[${response.map(formatResponse).join(",")}]`;
  const { id, ...rest } = response;
  return id instanceof ExactNumber ? `{"id":${id.digits},${toJson(rest).slice(1)}` : toJson(response);
}

export function failure(id: Id, code: number, message: string, data?: string): Table {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

export function isId(value: unknown): value is Id {
  return value === null || typeof value === "string" || typeof value === "number" || value instanceof ExactNumber;
}
