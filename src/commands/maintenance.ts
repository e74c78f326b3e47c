import * as engine from "../engine/manage/maintenance.ts";
import { print } from "../system/terminal.ts";
import { describeError, InputError } from "../text/errors.ts";
import { MINUTE } from "../time/duration.ts";
import { formatNear, formatUtc } from "../time/zone.ts";
import { complain, defineCommand, type Invocation, printJson, warnOf } from "./command.ts";
import { assertEnds, assertNamesOrAll, describeSubjects, FROM_FLAG, HOLD_FLAGS, valued } from "./flags.ts";

const FLAGS = {
  ...HOLD_FLAGS,
  announce: valued("--announce <text>", "what status pages say about it"),
  from: FROM_FLAG,
  end: { usage: "--end", help: "end the maintenance now, or cancel a planned one if none has started" },
};

export const maintenance = defineCommand({
  name: "maintenance",
  args: "[names...]",
  group: "Alerts",
  summary: "ignore failures during planned work, for a set time or while a command runs",
  examples: [
    "heartbeat maintenance shop api -- ./deploy.sh",
    'heartbeat maintenance --all --for 30m --reason "kernel update"',
    'heartbeat maintenance db --from "2031-04-12 22:00" --for 4h',
    "heartbeat maintenance db --end",
  ],
  reports: true,
  mayWrap: true,
  flags: FLAGS,

  run(invocation) {
    if (invocation.job.length > 0) return wrap(invocation);
    assertNamesOrAll(invocation.args, invocation.flags.all);
    return invocation.flags.end ? end(invocation) : start(invocation);
  },
});

function start({ args, flags, paths, json }: Invocation<typeof FLAGS>): number {
  assertEnds(flags);
  const { names, since, until = since, now, zone } = engine.startMaintenance(paths, args, flags);
  // "--from 22:00" while the clock shows 22:00 means now.
  const isBackdated = since <= now - MINUTE;
  const from = since > now || isBackdated ? ` from ${formatNear(since, now, zone)}` : "";
  if (json) printJson({ names, all: names.length === 0, since: formatUtc(since), until: formatUtc(until) });
  else {
    const period = `${from} until ${formatNear(until, now, zone)}`;
    print(`Maintenance of ${describeSubjects(names)}${period}. Checks go on; what still fails afterwards is reported.`);
  }
  if (isBackdated) warnOf("--from is in the past, but incidents that have already ended are not changed");
  return 0;
}

function end({ args, flags, paths, json }: Invocation<typeof FLAGS>): number {
  const stray = (["from", "for", "until", "reason", "announce"] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw new InputError(`--end takes no --${stray}`);
  const { names, outcome, remaining, now, zone } = engine.endMaintenance(paths, args);
  if (json) {
    printJson({
      names,
      all: names.length === 0,
      outcome: outcome === "ran out" ? "none" : outcome,
      still_in_maintenance: remaining.map(({ name }) => name),
    });
    return 0;
  }
  const subjects = describeSubjects(names);
  print(
    {
      ended: `Ended the maintenance of ${subjects}.`,
      "ran out": `The maintenance of ${subjects} was already over. Any that is planned stays; another --end cancels it.`,
      cancelled: `Cancelled the planned maintenance of ${subjects}.`,
      none: `There was no one-off maintenance ${names.length > 0 ? `of ${subjects} ` : ""}to end.`,
    }[outcome],
  );
  for (const { name, until } of remaining) {
    const end = until === undefined ? "" : ` until ${formatNear(until, now, zone)}`;
    print(`${describeSubjects([name])} stays in maintenance${end}, by a window in the config or by --all.`);
  }
  return 0;
}

/** Whatever is wrong with the monitor, the command runs, and its exit code stands. */
async function wrap(invocation: Invocation<typeof FLAGS>): Promise<number> {
  const { args, flags, job, mistakes } = invocation;
  const { hideArguments, takeInheritance } = await import("../system/inherited.ts");
  const inherited = takeInheritance();
  hideArguments("heartbeat maintenance");
  const { runAttached } = await import("../system/job.ts");
  const ignored = (["from", "end"] as const).filter((flag) => flags[flag] !== undefined);
  for (const mistake of [...mistakes, ...ignored.map((flag) => `--${flag} cannot be used with a command`)])
    warnOf(mistake);

  let hasStarted = false;
  try {
    assertNamesOrAll(args, flags.all);
    engine.startOwnMaintenance(invocation.paths, args, { ...flags, from: undefined }).forEach(warnOf);
    hasStarted = true;
  } catch (error) {
    warnOf(`the command runs without maintenance: ${describeError(error)}`);
  }
  const { exitCode, startError } = await runAttached(job, inherited);
  if (startError) complain(startError);
  try {
    if (hasStarted) engine.endOwnMaintenance(invocation.paths);
  } catch (error) {
    warnOf(`the maintenance ends with the next run: ${describeError(error)}`);
  }
  return exitCode;
}
