import { SELF } from "../core/model/config.ts";
import { plan } from "../core/notify/plan.ts";
import { isOwed, type PlannedNotice } from "../core/notify/planned.ts";
import { classifyRecords } from "../engine/report/classify-records.ts";
import type { TickReport } from "../engine/run/close.ts";
import { guardedTick } from "../engine/run/last-resort.ts";
import { dryWorld, realWorld } from "../engine/run/real-world.ts";
import type { Outcome } from "../engine/run/run-check.ts";
import { areWorthPrinting } from "../engine/run/self.ts";
import { checkNamed } from "../engine/store-access/lookup.ts";
import type { StoreSnapshot } from "../engine/store-access/snapshot.ts";
import { describeNotice, noticeJson } from "../output/message.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { describeWait, waitEnd } from "../output/waits.ts";
import { guardGroups } from "../system/process-group.ts";
import { isTerminal, print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import type { Table } from "../text/json.ts";
import { plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const run = defineCommand({
  name: "run",
  args: "[names...]",
  group: "Watch",
  summary: "run the checks that are due, and send any alerts",
  examples: ["heartbeat run", "heartbeat run website --force", "heartbeat run --dry-run", "heartbeat run --loop"],
  reports: true,
  flags: {
    force: { usage: "--force", help: "run the checks even if they are not due" },
    dryRun: { usage: "--dry-run", help: "store nothing, send nothing, call no agent and run no on_fail" },
    strict: { usage: "--strict", help: "exit 1 when anything is not ok" },
    verbose: { usage: "--verbose", help: "print progress even if the output is not a terminal" },
    loop: { usage: "--loop", help: "stay in the foreground, and start a run every tick" },
  },

  async run({ args: names, flags: { force = false, dryRun = false, strict, verbose, loop }, place, json }) {
    if (loop) {
      if (names.length > 0 || force || dryRun || strict)
        throw new InputError("--loop cannot be used with names, --force, --dry-run or --strict");
      const { runLoop } = await import("./run-loop.ts");
      return runLoop(place, [...(verbose ? ["--verbose"] : []), ...(json ? ["--json"] : [])]);
    }
    // PID 1 gets only the signals that it listens for.
    if (process.pid === 1) guardGroups();
    const talkative = !json && (dryRun || verbose === true || isTerminal(1));
    const outcomes: Outcome[] = [];
    const onResult = (outcome: Outcome): void => {
      // Only the message is wanted from here on, and a value may be large.
      outcomes.push({ ...outcome, result: { status: outcome.result.status, message: outcome.result.message } });
      if (talkative) print(describeOutcome(outcome));
    };
    const world = dryRun ? dryWorld(place) : realWorld(place, json ? printError : print);
    const strays: unknown[] = [];
    // Node hands unhandled rejections to this listener too.
    process.on("uncaughtException", (error) => strays.push(error));
    const report = await guardedTick(world, { names, force, onResult }, strays);
    const { session, snapshot, errors, warnings } = report;

    if (json) printJson(reportJson(report, outcomes, dryRun));
    else if (talkative) print(summarise(report, outcomes, dryRun));

    if (json || talkative || areWorthPrinting(session, snapshot, [...errors, ...warnings]))
      complain([...report.errorLines, ...warnings]);

    if (session.loaded.error !== undefined) return 2;
    return report.incomplete || (strict && !isAllOk(snapshot, names, outcomes, dryRun)) ? 1 : 0;
  },
});

function isAllOk(snapshot: StoreSnapshot, names: string[], outcomes: Outcome[], dryRun: boolean): boolean {
  const probed = new Set(outcomes.map(({ claimed }) => claimed.check.name));
  const named = new Set(names.map((name) => checkNamed(snapshot.config, name)?.name));
  const others = classifyRecords(snapshot).filter(
    ({ name }) => !probed.has(name) && (named.size === 0 || named.has(name)) && !(dryRun && name === SELF),
  );
  return outcomes.every(({ result }) => result.status === "ok") && others.every((row) => row.class === "ok");
}

function describeOutcome({ claimed, result, duration }: Outcome): string {
  const style = terminalStyle();
  return `${paint(style, result.status, result.status.padEnd(8))}  ${claimed.check.name}: ${result.message} ${style.dim(`(${formatDuration(duration, 1)})`)}`;
}

function summarise(report: TickReport, outcomes: Outcome[], dryRun: boolean): string {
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
  for (const { service, channel, notice, wait } of pending(report, dryRun)) {
    const why = wait && describeWait(snapshot, service, wait);
    if (why) lines.push(`The ${notice.kind} notice of ${service.name} for ${channel} is held ${why}.`);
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

function reportJson(report: TickReport, outcomes: Outcome[], dryRun: boolean): Table {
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
        ? [
            {
              channel,
              ...noticeJson(notice),
              reason: wait.reason,
              held_until: formatUtc(waitEnd(snapshot, service, wait)),
            },
          ]
        : [],
    ),
    errors,
  };
}
