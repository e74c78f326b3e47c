import { number, optional, seconds } from "../schema/fields.ts";
import { host } from "../schema/host.ts";
import { family } from "../schema/trust.ts";
import { type Finished, loadExeca } from "../system/command.ts";
import { inBrackets, plural } from "../text/text.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { runTool, toolError } from "./host/run-tool.ts";
import { judgeLatency } from "./verdicts.ts";

/** For a reply. */
const WAIT = 3 * SECOND;

export const ping = defineCheck({
  type: "ping",
  summary: "A host answers pings",
  pool: "network",
  timeout: 30 * SECOND,
  keys: {
    host: host("The host's name or address."),
    count: optional(number("How many pings to send, one a second.", { min: 1, max: 20, whole: true }), 3),
    max_latency: optional(seconds("A slower average round trip is degraded.")),
    family,
  },
  programs: () => ["ping"],
  prepare: loadExeca,
  warnings: ({ count, max_latency = 0 }, { timeout }) =>
    [
      max_latency >= WAIT && `its "max_latency" is ${formatDuration(max_latency)}: write milliseconds as "50ms"`,
      (count - 1) * SECOND >= timeout &&
        `its ${count} pings, one a second, outlast its "timeout" of ${formatDuration(timeout)}, so it always fails: lower "count", or set timeout = ${count + WAIT / SECOND}`,
    ].filter((warning) => warning !== false),

  async probe({ host, count, family, max_latency }, context) {
    // The BSDs take milliseconds.
    const wait = process.platform === "linux" ? WAIT / SECOND : WAIT;
    // The ping of macOS has IPv4 alone, and no flag for it.
    const version = !family || (family === 4 && process.platform === "darwin") ? [] : [`-${family}`];
    const send = (pings: number): Promise<Finished> =>
      runTool("ping", [...version, "-n", "-c", `${pings}`, "-W", `${wait}`, "--", host], context);
    let finished = await send(count);
    if (count === 1 && wasCutShort(finished.stdout, 1)) finished = await send(2);
    const report = readReport(finished.stdout, count);
    if (!report) throw toolError("ping", finished, context);

    const { sent, received, latency, refusal } = report;
    const loss = Math.round(((sent - received) * 100) / sent);
    const seen = { value: `${loss}%`, latency, details: { sent, received, latency_ms: latency ?? null } };
    const answered = `${host} answered ${received} of ${plural(sent, "ping")}`;
    if (received === 0) {
      const cause = context.excerpt(refusal ?? finished.stderr);
      return { ...seen, status: "failed", message: `${answered}${inBrackets(cause)}` };
    }
    const message = latency === undefined ? answered : `${answered} in ${latency} ms on average`;
    if (received < sent) return { ...seen, status: "degraded", message: `${message}; expected no loss` };
    return { ...seen, ...judgeLatency(message, latency ?? 0, { max_latency }) };
  },
});

interface Report {
  sent: number;
  received: number;
  /** The average round trip, in milliseconds. */
  latency?: number;
  /** What a router said in the host's place. */
  refusal?: string;
}

/** The exit code does not tell partial loss from none, so the summary is read. */
function readReport(output: string, count: number): Report | undefined {
  const [, sent, received] = /^([1-9]\d*) packets transmitted, (\d+) (?:packets )?received/m.exec(output) ?? [];
  if (sent === undefined) return undefined;
  const average = /min\/avg\/max\S* = [\d.]+\/([\d.]+)/.exec(output)?.[1];
  return {
    sent: Number(sent) - (Number(received) > 0 && wasCutShort(output, count) ? 1 : 0),
    received: Number(received),
    latency: average === undefined ? undefined : Number(average),
    refusal: /^From \S+ icmp_seq=\d+ (?!Redirect)(.+)/m.exec(output)?.[1],
  };
}

/**
 * Without root, iputils counts a router's redirect as an error, and stops once replies and errors add up to the count.
 * The reply to its last ping is then still on the way, and is not lost.
 */
function wasCutShort(output: string, count: number): boolean {
  const [, sent, received, errors] = /^(\d+) packets transmitted, (\d+) received.*\+(\d+) errors/m.exec(output) ?? [];
  const last = output.match(/^.* icmp_seq=.*/gm)?.at(-1) ?? "";
  const isOver = Number(received) + Number(errors) >= count;
  return isOver && Number(received) < Number(sent) && last.includes(`icmp_seq=${sent} Redirect`);
}
