/** The two pictures of a service on the status page. */

import type { ResultRun } from "../core/model/run.ts";
import { DAYS_SHOWN, type Day } from "../core/report/days.ts";
import { formatShare, shareUp, type Uptime } from "../core/report/uptime.ts";
import { plural } from "../text/text.ts";
import { formatLasted, HOUR, MINUTE } from "../time/duration.ts";
import { html, type Markup } from "./html.ts";
import { formatMeasure } from "./trend.ts";

const NO_DATA: Uptime = { ok: 0, degraded: 0, failed: 0 };

export function describeUptime(uptime = NO_DATA): string {
  const share = shareUp(uptime);
  return share === undefined ? "no data" : `${formatShare(share)} uptime`;
}

export function uptimeBars(days: Day[], uptimes: Uptime[], verdict: string): Markup {
  return html`<figure class="uptime">
    <div class="bars" role="img" aria-label="${verdict} in ${DAYS_SHOWN} days">${days.map((day, index) => bar(day, uptimes[index] ?? NO_DATA))}</div>
    <figcaption><span>${DAYS_SHOWN} days ago</span><b>${verdict}</b><span>today</span></figcaption>
  </figure>`;
}

/** It has the colour of the day's worst, and is filled only as far as the day is known. */
function bar({ date, from, to }: Day, { ok, degraded, failed }: Uptime): Markup {
  const known = ok + degraded + failed;
  if (known === 0) return html`<i class="unknown" title="${date}: no data"></i>`;
  const unknown = to - from - known;
  let words = failed > 0 ? `failed for ${formatRoughly(failed)}` : "";
  if (degraded > 0) words += `${words && ", "}degraded for ${formatRoughly(degraded)}`;
  words ||= "no incident";
  if (unknown >= MINUTE) words += `, no data for ${formatRoughly(unknown)}`;
  const filled = unknown >= MINUTE && html` style="--known:${Math.max(15, Math.floor((100 * known) / (to - from)))}%"`;
  const status = failed > 0 ? "failed" : degraded > 0 ? "degraded" : "ok";
  return html`<i class="${status}" title="${date}: ${words}"${filled}></i>`;
}

/** A duration with no more precision than its size deserves. */
export function formatRoughly(ms: number): string {
  return formatLasted(ms, ms < HOUR ? 1 : 2);
}

const PLOT = { width: 240, height: 32, margin: 2 };

/**
 * How long each request took, or else each run, from zero up. A timeout would flatten the rest, so the runs that passed
 * set the scale. A failed run gets a grey dot: it may be a blip, and red is for incidents.
 */
export function latencyPlot(runs: ResultRun[]): Markup | undefined {
  const took = (run: ResultRun): number => run.latency ?? run.duration + (run.call?.duration ?? 0);
  const passed = runs.filter(({ status }) => status !== "failed");
  const sorted = (passed.length > 0 ? passed : runs).map(took).sort((a, b) => a - b);
  const [median, slowest] = [sorted[sorted.length >> 1], sorted.at(-1)];
  if (median === undefined || slowest === undefined) return undefined;

  const top = Math.max(slowest, 2 * median, 1);
  const summary = `Latency of the last ${plural(runs.length, "run")}: median ${latency(median)}, slowest ${latency(slowest)}`;
  return html`<figure class="latency" title="${summary}">
    ${curve(runs, (run) => took(run) / top, summary)}
    <figcaption><span>latency, ${plural(runs.length, "run")}</span><b>median ${latency(median)}</b></figcaption>
  </figure>`;
}

/** The numbers of the runs, unless those are times, which the plot of latency shows. */
export function valuePlot(all: ResultRun[]): Markup | undefined {
  const { amount: last, unit } = all.findLast(({ amount }) => amount !== undefined) ?? {};
  if (
    last === undefined ||
    all.every(({ amount, duration }) => amount === undefined || (unit === "ms" && amount === duration))
  )
    return undefined;
  const runs = all.filter((run) => run.amount !== undefined && run.unit === unit);
  const amounts = runs.map(({ amount = 0 }) => amount);
  const [least, most] = [Math.min(...amounts), Math.max(...amounts)];
  const [floor, top] = [Math.min(0, least), Math.max(unit === "%" ? 100 : 0, most)];
  const format = (amount: number): string => formatMeasure({ amount, unit });
  const summary = `Value of the last ${plural(runs.length, "run")}: least ${format(least)}, most ${format(most)}`;
  return html`<figure class="value" title="${summary}">
    ${curve(runs, ({ amount = 0 }) => (amount - floor) / (top - floor || 1), summary)}
    <figcaption><span>value, ${plural(runs.length, "run")}</span><b>last ${format(last)}</b></figcaption>
  </figure>`;
}

/** `level` is 0 at the bottom and 1 at the top. */
function curve(runs: ResultRun[], level: (run: ResultRun) => number, summary: string): Markup {
  const { width, height, margin } = PLOT;
  const x = (index: number): string => ((width * index) / Math.max(1, runs.length - 1)).toFixed(1);
  const y = (run: ResultRun): string => (height - margin - (height - 2 * margin) * Math.min(1, level(run))).toFixed(1);
  const points = runs.map((run, index) => `${x(index)},${y(run)}`);
  const line = `M${points.join(" ")}H${width}`;
  const dots = runs.map((run, index) => run.status === "failed" && html`<path class="dot" d="M${points[index]}h0"/>`);
  return html`<svg viewBox="0 0 ${width} ${height}" preserveAspectRatio="none" role="img" aria-label="${summary}">
    <path class="area" d="${line}V${height}H0Z"/><path class="line" d="${line}"/>${dots}</svg>`;
}

function latency(ms: number): string {
  return formatMeasure({ amount: Math.round(ms), unit: "ms" });
}
