import { secretsOfArguments } from "../config/secrets.ts";
import type { Status } from "../core/model/result.ts";
import { type JobEventBody, openReporter, type Reporter } from "../engine/manage/report-job.ts";
import { clean, excerpter } from "../engine/store-access/clean.ts";
import { number, seconds } from "../schema/fields.ts";
import { stopwatch } from "../system/clock.ts";
import { describeExit, describeOutput } from "../system/command.ts";
import { ownIdentity } from "../system/identity.ts";
import { hideArguments, takeInheritance } from "../system/inherited.ts";
import type { JobEnd } from "../system/job.ts";
import { findFlock, watchLine } from "../system/job-line.ts";
import { redactor } from "../system/redact.ts";
import { describeError } from "../text/errors.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { complain, defineCommand, warnOf } from "./command.ts";
import { JOB_FLAGS, repeated, valued } from "./flags.ts";

const TIMED_OUT = 124;
const EXIT_CODE = number("", { min: 1, max: 255, whole: true });

export const exec = defineCommand({
  name: "exec",
  args: "<service> <command...>",
  group: "Wrap jobs",
  summary: "run a job, and record how it went",
  examples: [
    "heartbeat exec backup --max-age 26h -- restic backup /home",
    'heartbeat exec report --schedule "0 7 * * 1-5" --timeout 10m -- ./report.sh',
  ],
  wraps: true,
  flags: {
    ...JOB_FLAGS,
    timeout: valued(
      "--timeout <duration>",
      "end the job and its children after this long (2h, or seconds), and exit 124",
      seconds(""),
    ),
    warnExit: repeated("--warn-exit <code>", "count this exit code as degraded, not failed", EXIT_CODE),
    // commander reads it as a switch that turns `overlap` off.
    overlap: { usage: "--no-overlap", help: "while a copy is running, skip this one and exit 0" },
    strict: { usage: "--strict", help: "for sh -c '…': fail if any of its commands fails, not just the last" },
    quiet: { usage: "--quiet", help: "print the job's output only if it fails, and then at most the last 32 MB" },
  },

  async run(invocation) {
    const [name = "", ...command] = invocation.args;
    const { timeout, warnExit = [], overlap, quiet, strict, ...flags } = invocation.flags;
    const inherited = takeInheritance();
    hideArguments("heartbeat exec");
    const { runJob } = await import("../system/job.ts");
    const reporter = warnOnly(() => openReporter(invocation.paths, name, flags, invocation.mistakes));
    for (const mistake of reporter?.mistakes ?? invocation.mistakes) warn(mistake);
    const runner = ownIdentity();

    const lock = reporter && overlap === false ? warnOnly(() => ({ passTo: reporter.lock() })) : undefined;
    if (lock && !lock.passTo) {
      if (!quiet) complain(`"${name}" is still running, so this run is skipped`);
      await reporter?.report({ type: "skip", runner }).catch(warn);
      return 0;
    }

    const flock = warnOnly(() => findFlock(command));
    const wasHeld = flock?.isHeld();
    const line = strict ? warnOnly(() => watchLine(command)) : undefined;
    const judged = (end: JobEnd): Outcome => {
      const failed = warnOnly(() => line?.firstFailure());
      return failed && statusOf(end, warnExit) !== "failed" ? { ...end, ...failed } : end;
    };

    // The job does not wait for a ping.
    const started = wasHeld ? undefined : reporter?.report({ type: "start", runner }).catch(warn);
    if (flags.reportTo === undefined) await started;
    for (const warning of reporter?.warnings ?? []) warn(warning);
    const elapsed = stopwatch();
    const end = await runJob(line?.command ?? command, {
      env: line?.env,
      inherited,
      timeout,
      showOutputIf: quiet ? (end) => statusOf(judged(end), warnExit) === "failed" : undefined,
      onSpawn: (pid) => warnOnly(() => lock?.passTo?.(pid)),
    });
    if (end.startError) complain(end.startError);
    if (end.timedOut) complain(`the job was ended, since it ran past its --timeout of ${formatDuration(timeout ?? 0)}`);
    const [outcome, duration] = [judged(end), elapsed()];
    const isFlocks = outcome.exitCode === flock?.exitCode && (outcome.program ?? "flock") === "flock";
    // Two jobs that share a lock may both have found it free.
    const isSkipped = wasHeld ? isFlocks || outcome.exitCode === 0 : isFlocks && duration < SECOND && flock.isHeld();
    await reporter
      ?.report(
        isSkipped
          ? { type: "skip", runner }
          : toEvent(reporter, withoutSecretsOf(command, reporter, outcome), duration, statusOf(outcome, warnExit)),
      )
      .catch(warn);
    return exitCodeOf(end);
  },
});

const warned = new Set<string>();

function warn(what: unknown): void {
  const words = describeError(what);
  if (!warned.has(words)) warnOf(what);
  warned.add(words);
}

/** Whatever is wrong with the monitor, the job runs, and its exit code stands. */
function warnOnly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    warn(error);
    return undefined;
  }
}

/** `program` is the command within the job's line that `exitCode` is from, if it is not the line's own. */
type Outcome = JobEnd & { program?: string };

function exitCodeOf({ timedOut, exitCode }: JobEnd): number {
  return timedOut ? TIMED_OUT : exitCode;
}

function statusOf(end: JobEnd, warnExit: number[]): Status {
  if (exitCodeOf(end) === 0) return "ok";
  return !end.timedOut && warnExit.includes(end.exitCode) ? "degraded" : "failed";
}

/** The config knows the secrets of our own environment, but not those that are written into the job's command. */
function withoutSecretsOf(command: string[], { config }: Reporter, end: Outcome): Outcome {
  const secrets = secretsOfArguments(command);
  if (secrets.length === 0) return end;
  const redact = redactor(secrets);
  const hide = (text: string): string => redact(clean(config, text));
  return { ...end, output: hide(end.output), stdout: hide(end.stdout), stderr: hide(end.stderr) };
}

function toEvent({ config }: Reporter, end: Outcome, duration: number, status: Status): JobEventBody {
  const { timedOut, output, stdout, stderr, startError } = end;
  const exitCode = exitCodeOf(end);
  const seen = { type: "end", runner: ownIdentity(), status, exitCode, duration, output } as const;
  if (status === "ok") return { ...seen, detail: `done in ${formatDuration(duration)}` };
  const words = describeOutput(end, excerpter(config));
  const how = `${end.program ? `${end.program}: ` : ""}${timedOut ? "timed out" : describeExit({ exitCode, signal: end.signal })} after ${formatDuration(duration)}`;
  return { ...seen, detail: startError ?? (words ? `${how}: ${words}` : how), evidence: { stdout, stderr } };
}
