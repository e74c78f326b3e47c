import { nameFault } from "../core/model/config.ts";
import { REPORT_LIMITS } from "../core/model/host-report.ts";
import type { PingAnswer } from "../servers/ping.ts";
import { print, write } from "../system/terminal.ts";
import { describeError, InputError } from "../text/errors.ts";
import { complain, defineCommand } from "./command.ts";
import { valued } from "./flags.ts";

const SHORTEST_KEY = 16;
/** Of a longer body, the end counts. */
const BODY_LIMIT = 100_000;

const REASONS: Record<PingAnswer["status"], string> = {
  200: "OK",
  400: "Bad Request",
  404: "Not Found",
  405: "Method Not Allowed",
  413: "Content Too Large",
  429: "Too Many Requests",
  500: "Internal Server Error",
  503: "Service Unavailable",
};

export const receive = defineCommand({
  name: "receive",
  group: "Wrap jobs",
  summary: "receive the reports of other hosts and their jobs, as a CGI program",
  examples: [
    "HEARTBEAT_DIR=/var/lib/heartbeat HEARTBEAT_PING_KEY=… heartbeat receive",
    "HEARTBEAT_PING_KEY=… heartbeat receive --key-for web1",
  ],
  flags: { keyFor: valued("--key-for <host>", "print a key that can report only as this host") },

  async run(invocation) {
    if (invocation.flags.keyFor !== undefined) return printKey(invocation.flags.keyFor);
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
      const host = new URLSearchParams(query).get("report");
      const limit = host === null ? BODY_LIMIT : REPORT_LIMITS.bytes + 1;
      const bytes = method === "POST" ? await readEndOfInput(limit) : Buffer.alloc(0);
      const [request, key, { dir }] = [{ method, path, query, body: bytes.toString() }, readKey(), invocation.paths];
      if (host === null) respond(answerPing(request, key, dir));
      else {
        const { answerReport } = await import("../servers/host-report.ts");
        respond(answerReport({ ...request, body: bytes.length < limit ? request.body : undefined }, host, key, dir));
      }
      return 0;
    } catch (error) {
      respond({ status: 500, text: "the ping was not stored; the web server's error log says why" });
      complain(describeError(error));
      return error instanceof InputError ? 2 : 1;
    }
  },
});

async function printKey(host: string): Promise<number> {
  const fault = nameFault(host);
  if (fault) throw new InputError(`--key-for: the host's name ${fault}`);
  print((await import("../servers/host-report.ts")).keyFor(host, readKey()));
  return 0;
}

function readKey(): string {
  const key = process.env.HEARTBEAT_PING_KEY ?? "";
  if (key.length >= SHORTEST_KEY && !key.includes("/")) return key;
  throw new InputError(`HEARTBEAT_PING_KEY must be set, to ${SHORTEST_KEY} characters or more, with no / among them`);
}

/** A web server need not close the input after `CONTENT_LENGTH` bytes. For a body in chunks, it may give no length. */
async function readEndOfInput(limit: number): Promise<Buffer> {
  let left = Number(process.env.CONTENT_LENGTH || Infinity);
  let end = Buffer.alloc(0);
  if (!(left > 0)) return end;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    end = Buffer.concat([end, chunk.subarray(0, left)]).subarray(-limit);
    left -= chunk.length;
    if (left <= 0) break;
  }
  return end;
}
