/** What `run` prints for a person, or as JSON. A run from cron prints neither, and does not load this. */

import { plan } from "../core/notify/plan.ts";
import { isHeld, isOwed, type PlannedNotice } from "../core/notify/planned.ts";
import type { TickReport } from "../engine/run/close.ts";
import type { Outcome } from "../engine/run/run-check.ts";
import { describeNotice, noticeJson } from "../output/message.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { describeWait, waitEnd } from "../output/waits.ts";
import type { Table } from "../text/json.ts";
import { plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";

export function describeOutcome({ claimed, result, duration }: Outcome): string {
  const style = terminalStyle();
  return `${paint(style, result.status, result.status.padEnd(8))}  ${claimed.check.name}: ${result.message} ${style.dim(`(${formatDuration(duration, 1)})`)}`;
}

export function summarise(report: TickReport, outcomes: Outcome[], dryRun: boolean): string {
  const { snapshot, sent } = report;
  const bad = outcomes.filter(({ result }) => result.status !== "ok").length;
  const skipped = snapshot.config.checks.size - outcomes.length;
  const lines = [
    `Ran ${plural(outcomes.length, "check")}${bad > 0 ? `, ${bad} not ok` : ""}${skipped > 0 ? `; ${skipped} not due` : ""}.`,
  ];
  for (const { name, attempt, outcome } of report.attempts)
    lines.push(`Ran on_fail of ${name} (attempt ${attempt.number}): ${outcome}`);
  for (const name of report.leftAlone) lines.push(`Would run on_fail of ${name}.`);
  const when = { sentAt: snapshot.now, zone: snapshot.config.zone };
  for (const { channel, accepted } of sent) {
    if (dryRun) lines.push(...accepted.map((notice) => `Would send to ${channel}: ${describeNotice(notice, when)}`));
    else if (accepted.length > 0) lines.push(`Sent ${plural(accepted.length, "notice")} to ${channel}.`);
  }
  for (const one of pending(report, dryRun)) {
    const { service, channel, notice, wait } = one;
    const why = wait && describeWait(snapshot, service, wait);
    // To the user, the reminder that follows a further break is word of that failure.
    const kind = notice.kind === "reminder" && isHeld(one) ? "failing" : notice.kind;
    if (why) lines.push(`The ${kind} notice of ${service.name} for ${channel} is held ${why}.`);
  }
  return [...lines, ...(dryRun ? ["This was a dry run: nothing was stored or sent."] : [])].join("\n");
}

/** What is left for later runs. A dry run does not go on to the reminders about what it would send. */
function pending({ snapshot, sent }: TickReport, dryRun: boolean): PlannedNotice[] {
  const told = new Set(sent.flatMap(({ channel, accepted }) => accepted.map(({ name }) => `${channel}/${name}`)));
  return plan(snapshot).filter(
    ({ silent, channel, notice }) => !silent && !(dryRun && told.has(`${channel}/${notice.name}`)),
  );
}

export function reportJson(report: TickReport, outcomes: Outcome[], dryRun: boolean): Table {
  const { snapshot, sent, errors } = report;
  const planned = pending(report, dryRun);
  const accepted = sent.flatMap(({ channel, accepted }) =>
    accepted.map((notice) => ({ channel, ...noticeJson(notice) })),
  );
  return {
    dry_run: dryRun,
    checks: outcomes.map(({ claimed, result: { status, message }, duration }) => ({
      name: claimed.check.name,
      status,
      message,
      duration_ms: duration,
    })),
    actions: report.attempts.map(({ name, attempt, ok, outcome }) => ({ name, attempt: attempt.number, ok, outcome })),
    sent: dryRun ? [] : accepted,
    owed: dryRun ? accepted : planned.filter(isOwed).map(({ channel, notice }) => ({ channel, ...noticeJson(notice) })),
    held: planned.flatMap(({ service, channel, notice, wait }) =>
      wait
        ? {
            channel,
            ...noticeJson(notice),
            reason: wait.reason,
            held_until: formatUtc(waitEnd(snapshot, service, wait)),
          }
        : [],
    ),
    errors,
  };
}
