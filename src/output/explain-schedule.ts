import { type CheckConfig, isTimed } from "../core/model/config.ts";
import { type Snapshot, tickOf } from "../core/model/snapshot.ts";
import type { Explanation } from "../core/report/explanation.ts";
import { awaitedChecks, type DueDecision } from "../core/schedule/due.ts";
import { plural } from "../text/text.ts";
import { elapsed, formatDuration } from "../time/duration.ts";
import { formatWindows } from "../time/window.ts";
import { describeTime, formatTime } from "./times.ts";

export function describeNextRun({ snapshot, service, schedule, status }: Explanation): string | undefined {
  if (service.remote && !service.remote.reports) return `It runs on ${service.remote.host}, which reports it here.`;
  if (!schedule) {
    const row = status?.row;
    const last = row?.record?.lastRun ?? service.watchedSince;
    return row && !row.overdue
      ? `It counts as quiet if nothing is heard from it by ${formatTime(snapshot, last + row.threshold)}.`
      : undefined;
  }
  const { check, decision, next } = schedule;
  const pace = describePace(snapshot, check);
  const { wake, backoff, enabled } = service.check ?? {};
  const due: Record<(DueDecision & { due: true })["reason"], string> = {
    wake: `it was woken${wake?.reason ? ` (${wake.reason})` : ""}`,
    retry: "its agent has yet to answer what was due",
    forced: "it is forced",
    new: "it is new",
    changed: "what it looks at was changed",
    schedule: isTimed(check) || check.every > 0 ? `it is due (it runs ${pace})` : "every run does",
    undecided: "it is checked on every run until it is clear whether it has failed or recovered",
    recheck: `${decision.reason === "recheck" && awaitedChecks(snapshot).has(check.id) ? "an alert" : "on_fail"} is waiting for a fresh result`,
  };
  if (decision.due) return `The next run will check it, since ${due[decision.reason]}.`;
  if (service.check?.pending && ["schedule", "back-off"].includes(decision.reason) && next !== Infinity)
    return `Its agent has yet to answer what was due at ${formatTime(snapshot, service.check.pending.due)}. It runs next ${describeTime(snapshot, next)}.`;
  if (next === Infinity && decision.reason !== "off" && decision.reason !== "running")
    return `It was to run ${pace}, and has done so.`;
  return {
    off: enabled === false ? `"heartbeat toggle ${check.name}" turns it on again.` : "Its config turns it off.",
    running: "It is being checked right now.",
    rotation: `It is due, but another check of the rotation "${check.rotation}" has waited longer, and a run takes only one.`,
    "active hours": `It is outside its active hours (${formatWindows(check.activeHours)}), and runs next ${describeTime(snapshot, next)}.`,
    "back-off": `It runs next ${describeTime(snapshot, next)}: ${pace}, with a pause on top after ${plural(backoff?.errors ?? 0, "error")} of its agent.`,
    schedule: check.at === undefined ? `It runs ${pace}, next ${describeTime(snapshot, next)}.` : `It runs ${pace}.`,
  }[decision.reason];
}

function describePace(snapshot: Snapshot, { at, schedule, every }: CheckConfig): string {
  if (at !== undefined) return `once, at ${formatTime(snapshot, at)}`;
  if (schedule) return `on the schedule "${schedule}"`;
  return every > 0 ? `every ${formatDuration(every)}` : "on every run";
}

export function describeScheduler({ snapshot, isPartial }: Explanation): string | undefined {
  if (isPartial) return "But the state cannot be read whole, so this may be out of date.";
  const { lastRun } = snapshot.state;
  if (elapsed(lastRun, snapshot.now) <= 3 * tickOf(snapshot)) return undefined;
  const last = lastRun === undefined ? "has never run here" : `last ran ${describeTime(snapshot, lastRun)}`;
  return `But heartbeat itself ${last}, and nothing happens without a run. Try "heartbeat doctor".`;
}
