import { once } from "node:events";
import type { Socket } from "node:net";
import { holding } from "../schema/content.ts";
import { optional, port, text } from "../schema/fields.ts";
import { formatEndpoint, host } from "../schema/host.ts";
import { family } from "../schema/trust.ts";
import { stopwatch } from "../system/clock.ts";
import { resolvePath } from "../system/files.ts";
import { prepareNet } from "../system/net.ts";
import { describeNetworkError, isOwnFault } from "../system/network-errors.ts";
import { errorCode } from "../text/errors.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { judgeLatency, latencyKeys } from "./verdicts.ts";

export const tcp = defineCheck({
  type: "tcp",
  summary: "A port accepts connections",
  pool: "network",
  timeout: 10 * SECOND,
  keys: {
    host: optional(host("The host's name or address.")),
    port: optional(port("The TCP port.")),
    socket: optional(text("The path of a Unix socket, instead of host and port.")),
    family,
    send: optional(holding("payload", text("A line to send once connected."))),
    expect: optional(text("Text that the answer must contain. Default with send: any answer.")),
    ...latencyKeys,
  },

  needsOneOf: [["host", "port"], ["socket"]],
  conflict(check) {
    if (check.socket === undefined) {
      const key = (["host", "port"] as const).find((key) => check[key] === undefined);
      return key && { key, message: `"${key}" is missing` };
    }
    const key = (["host", "port", "family"] as const).find((key) => check[key] !== undefined);
    return key && { key, message: `a "socket" takes no "${key}"` };
  },

  async probe({ host = "", port = 0, socket: file, family, send, expect, ...limits }, context) {
    const { connect } = await prepareNet();
    const path = file && resolvePath(file, context.workspace);
    const endpoint = path ?? formatEndpoint(host, port);
    context.waitingFor(() => `a connection to ${endpoint}`);
    const elapsed = stopwatch();
    const socket = connect(path ? { path } : { host, port, family });
    try {
      await once(socket, "connect", { signal: context.signal });
      context.reached?.();
      const address = socket.remoteAddress;
      const talks = send !== undefined || expect !== undefined;
      const fault = talks ? await converse(socket, endpoint, { send, expect }, context) : undefined;
      if (fault) return { status: "failed", message: fault, value: "open" };
      const latency = elapsed();
      const message = `${endpoint} ${talks ? "answered" : "accepted a connection"} in ${formatDuration(Math.max(1, latency))}`;
      const details = { address, latency_ms: latency };
      return { ...judgeLatency(message, latency, limits), value: "open", latency, details };
    } catch (error) {
      if (path && errorCode(error) === "ENOENT")
        return { status: "failed", message: `there is no socket at ${path}`, value: "closed" };
      const isBarred = path !== undefined && errorCode(error) === "EACCES";
      return {
        status: "failed",
        message: `${endpoint}: ${describeNetworkError(error, { family })}`,
        value: "closed",
        ...((isBarred || isOwnFault(error)) && { proves: "nothing" }),
      };
    } finally {
      socket.destroy();
    }
  },
});

const LONGEST_ANSWER = 64 * 1024;

/** Sends, and reads until the expected text has come. Resolves to what went wrong, if anything did. */
async function converse(
  socket: Socket,
  endpoint: string,
  { send, expect = "" }: { send?: string; expect?: string },
  { signal, excerpt, waitingFor }: ProbeContext,
): Promise<string | undefined> {
  const wanted = expect ? `"${excerpt(expect)}"` : "an answer";
  let answer = "";
  const soFar = (): string => (answer ? `answered "${excerpt(answer)}"` : "accepted a connection but sent nothing");
  const fault = (ending: string): string => `${endpoint} ${soFar()}, and ${ending}; expected ${wanted}`;

  signal.addEventListener("abort", () => socket.destroy());
  waitingFor(() => `${wanted}: ${endpoint} ${soFar()}`);
  if (send !== undefined) socket.write(/\p{Cc}$/u.test(send) ? send : `${send}\r\n`);
  try {
    for await (const text of socket.setEncoding("utf8")) {
      answer += text;
      if (answer.includes(expect)) return undefined;
      if (answer.length > LONGEST_ANSWER) return fault("went on for over 64 KB");
    }
    return fault("hung up");
  } catch (error) {
    return fault(`broke off: ${describeNetworkError(error)}`);
  }
}
