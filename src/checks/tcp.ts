import { once } from "node:events";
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
import { defineCheck } from "./check-type.ts";
import { judgeLatency, latencyKeys } from "./latency.ts";
import { converse } from "./tcp-exchange.ts";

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
      return {
        ...judgeLatency(message, latency, limits),
        value: "open",
        latency,
        details: { address, latency_ms: latency },
      };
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
