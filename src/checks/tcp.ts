import { once } from "node:events";
import { holding } from "../schema/content.ts";
import { optional, port, text } from "../schema/fields.ts";
import { formatEndpoint, host } from "../schema/host.ts";
import { family } from "../schema/trust.ts";
import { stopwatch } from "../system/clock.ts";
import { prepareNet } from "../system/net.ts";
import { describeNetworkError, isOwnFault } from "../system/network-errors.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { converse } from "./tcp-exchange.ts";

export const tcp = defineCheck({
  type: "tcp",
  summary: "A port accepts connections",
  pool: "network",
  timeout: 10 * SECOND,
  keys: {
    host: host("The host's name or address."),
    port: port("The TCP port."),
    family,
    send: optional(holding("payload", text("A line to send once connected."))),
    expect: optional(text("Text that the answer must contain. Default with send: any answer.")),
  },

  async probe({ host, port, family, send, expect }, context) {
    const { connect } = await prepareNet();
    const endpoint = formatEndpoint(host, port);
    context.waitingFor(() => `a connection to ${endpoint}`);
    const elapsed = stopwatch();
    const socket = connect({ host, port, family });
    try {
      await once(socket, "connect", { signal: context.signal });
      const address = socket.remoteAddress;
      const talks = send !== undefined || expect !== undefined;
      const fault = talks ? await converse(socket, endpoint, { send, expect }, context) : undefined;
      if (fault) return { status: "failed", message: fault, value: "open" };
      const latency = elapsed();
      const message = `${endpoint} ${talks ? "answered" : "accepted a connection"} in ${formatDuration(Math.max(1, latency))}`;
      return {
        status: "ok",
        message,
        value: "open",
        latency,
        details: { address, latency_ms: latency },
      };
    } catch (error) {
      return {
        status: "failed",
        message: `${endpoint}: ${describeNetworkError(error, { family })}`,
        value: "closed",
        ...(isOwnFault(error) && { proves: "nothing" }),
      };
    } finally {
      socket.destroy();
    }
  },
});
