import type { PingAnswer } from "../servers/ping.ts";
import { write } from "../system/terminal.ts";
import { describeError, InputError } from "../text/errors.ts";
import { complain, defineCommand } from "./command.ts";

const SHORTEST_KEY = 16;
/** Of a longer body, the end counts. */
const BODY_LIMIT = 100_000;

const REASONS: Record<PingAnswer["status"], string> = {
  200: "OK",
  400: "Bad Request",
  404: "Not Found",
  405: "Method Not Allowed",
  429: "Too Many Requests",
  500: "Internal Server Error",
};

export const receive = defineCommand({
  name: "receive",
  group: "Wrap jobs",
  summary: "receive a job's report from another host, as a CGI program",
  examples: ["HEARTBEAT_DIR=/var/lib/heartbeat HEARTBEAT_PING_KEY=… heartbeat receive"],

  async run(invocation) {
    const { REQUEST_METHOD: method, PATH_INFO: path = "", QUERY_STRING: query = "" } = process.env;
    if (!method) throw new InputError("receive is a CGI program, for a web server to start: REQUEST_METHOD is not set");
    const { answerPing, METHODS } = await import("../servers/ping.ts");
    const respond = ({ status, text }: PingAnswer): void => {
      const headers = [
        `Status: ${status} ${REASONS[status]}`,
        "Content-Type: text/plain; charset=utf-8",
        `Content-Length: ${Buffer.byteLength(text)}`,
        "Cache-Control: no-store",
        `Allow: ${METHODS.join(", ")}`,
        `Ping-Body-Limit: ${BODY_LIMIT}`,
      ];
      write("stdout", [...headers, "", method === "HEAD" ? "" : text].join("\r\n"));
    };
    try {
      // Also that of a request that is refused: fcgiwrap fails if a large one is left unread.
      const body = method === "POST" ? await readEndOfInput() : "";
      respond(answerPing({ method, path, query, body }, readKey(), invocation.paths.dir));
      return 0;
    } catch (error) {
      respond({ status: 500, text: "the ping was not stored; the web server's error log says why" });
      complain(describeError(error));
      return error instanceof InputError ? 2 : 1;
    }
  },
});

function readKey(): string {
  const key = process.env.HEARTBEAT_PING_KEY ?? "";
  if (key.length >= SHORTEST_KEY && !key.includes("/")) return key;
  throw new InputError(`HEARTBEAT_PING_KEY must be set, to ${SHORTEST_KEY} characters or more, with no / among them`);
}

/** A web server need not close the input after `CONTENT_LENGTH` bytes. For a body in chunks, it may give no length. */
async function readEndOfInput(): Promise<string> {
  let left = Number(process.env.CONTENT_LENGTH || Infinity);
  let end = Buffer.alloc(0);
  if (!(left > 0)) return "";
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    end = Buffer.concat([end, chunk.subarray(0, left)]).subarray(-BODY_LIMIT);
    left -= chunk.length;
    if (left <= 0) break;
  }
  return end.toString();
}
