import { SELF } from "../core/model/config.ts";
import { isWell } from "../core/services/classify.ts";
import { classifyRecords } from "../engine/report/classify-records.ts";
import { guardedTick } from "../engine/run/last-resort.ts";
import { dryWorld, realWorld } from "../engine/run/real-world.ts";
import type { Outcome } from "../engine/run/run-check.ts";
import { areWorthPrinting } from "../engine/run/self.ts";
import { findChecks } from "../engine/store-access/lookup.ts";
import type { StoreSnapshot } from "../engine/store-access/snapshot.ts";
import { guardGroups } from "../system/process-group.ts";
import { isTerminal, print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const run = defineCommand({
  name: "run",
  args: "[names...]",
  group: "Watch",
  summary: "run the checks that are due, and send any alerts",
  examples: ["heartbeat run", "heartbeat run website --force", "heartbeat run --dry-run", "heartbeat run --loop"],
  reports: true,
  flags: {
    force: { usage: "--force", help: "ignore schedules, active hours and rotation, and try failing channels again" },
    dryRun: {
      usage: "--dry-run",
      help: "run the checks, but store nothing, send nothing, call no agent and run no on_fail",
    },
    strict: { usage: "--strict", help: "exit 1 when anything is not ok" },
    verbose: { usage: "--verbose", help: "print progress even if the output is not a terminal" },
    loop: { usage: "--loop", help: "stay in the foreground, and start a run every tick (default: 1m)" },
  },

  async run({ args: names, flags: { force = false, dryRun = false, strict, verbose, loop }, paths, json }) {
    if (loop) {
      if (names.length > 0 || force || dryRun || strict)
        throw new InputError("--loop cannot be used with names, --force, --dry-run or --strict");
      const { runLoop } = await import("./run-loop.ts");
      return runLoop(paths, [...(verbose ? ["--verbose"] : []), ...(json ? ["--json"] : [])]);
    }
    // PID 1 gets only the signals that it listens for.
    if (process.pid === 1) guardGroups();
    const output = json || dryRun || verbose || isTerminal(1) ? await import("./run-report.ts") : undefined;
    const outcomes: Outcome[] = [];
    const onResult = (outcome: Outcome): void => {
      // Only the message is wanted from here on, and a value may be large.
      outcomes.push({ ...outcome, result: { status: outcome.result.status, message: outcome.result.message } });
      if (output && !json) print(output.describeOutcome(outcome));
    };
    const world = dryRun ? dryWorld(paths) : realWorld(paths, json ? printError : print);
    const strays: unknown[] = [];
    // Node hands unhandled rejections to this listener too.
    process.on("uncaughtException", (error) => strays.push(error));
    const report = await guardedTick(world, { names, force, onResult }, strays);
    const { session, snapshot, errors, warnings } = report;

    if (output && json) printJson(output.reportJson(report, outcomes, dryRun));
    else if (output) print(output.summarise(report, outcomes, dryRun));

    if (output || areWorthPrinting(session, snapshot, [...errors, ...warnings]))
      complain([...report.errorLines, ...warnings]);

    if (session.loaded.error !== undefined) return 2;
    return report.incomplete || (strict && !isAllOk(snapshot, names, outcomes, dryRun)) ? 1 : 0;
  },
});

function isAllOk(snapshot: StoreSnapshot, names: string[], outcomes: Outcome[], dryRun: boolean): boolean {
  const probed = new Set(outcomes.map(({ claimed }) => claimed.check.name));
  const named = new Set(findChecks(snapshot.config, names).map(({ name }) => name));
  const others = classifyRecords(snapshot).filter(
    ({ name }) => !probed.has(name) && (named.size === 0 || named.has(name)) && !(dryRun && name === SELF),
  );
  return outcomes.every(({ result }) => result.status === "ok") && others.every(isWell);
}
