/** `--report-to`: a job's events as pings, in the protocol of Healthchecks. */
import { readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../channels/channel-type.ts";
import { LONGEST_TEXT, sendPing } from "../../channels/deadman.ts";
import { endpoint } from "../../channels/post.ts";
import type { FullConfig } from "../../config/model.ts";
import type { JobEvent } from "../../core/model/job-event.ts";
import { hasNoPid } from "../../core/model/record.ts";
import { withDeadline } from "../../system/deadline.ts";
import { redactor } from "../../system/redact.ts";
import { describeError } from "../../text/errors.ts";
import { tail } from "../../text/text.ts";
import { formatDuration, SECOND } from "../../time/duration.ts";
import { isZone, zoneName } from "../../time/zone.ts";
import { excerpter } from "../store-access/clean.ts";
import { cleanEvent, withMistakes } from "../store-access/record-event.ts";

/** The longest that a ping may take. */
const PING_TIMEOUT = 4 * SECOND;
/** How long the end ping waits for the start ping, and then for its own answer if the start got none. */
const START_TIMEOUT = SECOND;
const RETRY_AFTER = [200, 600];

/** Returns the function that sends one run's events. */
export function pinger(base: string, config: FullConfig, mistakes: string[]): (event: JobEvent) => Promise<void> {
  const { host, pathname } = new URL(base);
  const key = pathname.split("/").findLast(Boolean) ?? "";
  const hideKey = redactor(key.length >= 16 ? [key] : []);
  const hiding = { redact: (text: string): string => hideKey(config.redact(text)) };
  const excerpt = excerpter(hiding);
  const rid = crypto.randomUUID();
  let start: Promise<unknown> | undefined;
  let latest: JobEvent | undefined;
  let hasAnswered = false;

  async function send(given: JobEvent, signal: AbortSignal): Promise<void> {
    const event = withMistakes(cleanEvent(hiding, given), mistakes);
    const context = { env: config.env, trust: { common: config.trust }, excerpt, signal };
    for (const wait of [...RETRY_AFTER, undefined]) {
      try {
        await sendPing(urlOf(base, event, rid), bodyOf(event), context);
        hasAnswered = true;
        return;
      } catch (error) {
        if (wait === undefined || signal.aborted || (error instanceof Refusal && error.grounds.permanent)) throw error;
        await sleep(wait);
        // A start that came after its end would look like a run that hangs.
        if (latest !== given) return;
      }
    }
  }

  async function sendAfterStart(event: JobEvent, signal: AbortSignal): Promise<void> {
    await start;
    const sent = send(event, signal);
    await Promise.race([sent, sleep(START_TIMEOUT)]);
    if (!hasAnswered) throw new Error(`no answer within ${formatDuration(START_TIMEOUT)}`);
    await sent;
  }

  return async (event) => {
    latest = event;
    const sent = withDeadline(PING_TIMEOUT, (signal) => (start ? sendAfterStart : send)(event, signal));
    start ??= Promise.race([sent.catch(() => {}), sleep(START_TIMEOUT)]);
    await sent.catch((error) => {
      throw new Error(`cannot report "${event.name}" to ${host}: ${excerpt(describeError(error), 300)}`);
    });
  };
}

function urlOf(base: string, event: JobEvent, rid: string): string {
  const url = new URL(endpoint(base, [encodeURIComponent(event.name), ...suffixOf(event)].join("/")));
  // `beat --start` and the `beat` that ends it share no id.
  if (!hasNoPid(event.runner)) url.searchParams.set("rid", rid);
  // The protocol has no word for these. `receive` reads them, and Healthchecks passes over them.
  if (event.type === "skip") url.searchParams.set("status", "skipped");
  if (event.type === "end" && event.status === "degraded") url.searchParams.set("status", "degraded");
  if (event.type === "end" && event.detail) url.searchParams.set("detail", "last-line");
  const { schedule, timezone = schedule && cronZone(), maxAge, grace } = event.expectation ?? {};
  for (const [key, value] of Object.entries({ schedule, timezone, max_age: maxAge, grace }))
    if (value !== undefined) url.searchParams.set(key, `${typeof value === "number" ? value / SECOND : value}`);
  return url.href;
}

/** The host's zone, where it has a name. A `TZ` in a crontab reaches the job, but does not move cron. */
function cronZone(): string | undefined {
  try {
    const name = process.env.TZ ? readlinkSync("/etc/localtime").replace(/^.*zoneinfo\//, "") : zoneName(undefined);
    return isZone(name) ? name : undefined;
  } catch {
    return undefined;
  }
}

function suffixOf(event: JobEvent): string[] {
  if (event.type !== "end") return [event.type === "start" ? "start" : "log"];
  return event.status === "failed" ? [`${event.exitCode || "fail"}`] : [];
}

function bodyOf(event: JobEvent): string {
  if (event.type === "skip") return "skipped, since an earlier run is still going";
  return event.type === "end" ? tail([event.output, event.detail].filter(Boolean).join("\n"), LONGEST_TEXT) : "";
}
