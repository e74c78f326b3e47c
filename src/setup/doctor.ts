/** Would a failure be noticed, and told? It only reads: no probe runs, no agent is called, nothing is sent. */
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { loadConfig, type Paths } from "../config/load.ts";
import { SELF } from "../core/model/config.ts";
import { tickOf } from "../core/model/snapshot.ts";
import { refusingChannels } from "../core/notify/channels.ts";
import { plan } from "../core/notify/plan.ts";
import { isHeld, isOwed } from "../core/notify/planned.ts";
import { loopTick } from "../core/schedule/pace.ts";
import { clean } from "../engine/store-access/clean.ts";
import { type StoreSnapshot, takeSnapshot } from "../engine/store-access/snapshot.ts";
import { privatePath } from "../store/folder.ts";
import { installedAt } from "../store/installed.ts";
import { readRecord } from "../store/records.ts";
import { describeFileError } from "../system/files.ts";
import { listSome, plural } from "../text/text.ts";
import { elapsed, formatAge, formatDuration, HOUR, MINUTE } from "../time/duration.ts";
import { type Finding, findingsOn } from "./finding.ts";
import { judgeConfig } from "./judge-config.ts";
import { type FindMistakes, judgeInbox, judgeWrappedJobs } from "./judge-jobs.ts";
import { judgeSchedule } from "./judge-schedule.ts";
import { describeEntry, type FoundEntries, findStarter } from "./schedule-entries.ts";

export async function judgeSetup(
  paths: Paths,
  mistakesIn: FindMistakes,
): Promise<{ configIsValid: boolean; findings: Finding[] }> {
  const { config, error } = loadConfig(paths);
  const snapshot = takeSnapshot(paths, config);
  const { entries, loop, starter } = await findStarter(paths.dir);
  const tick = entries.here[0]?.tick ?? tickOf(snapshot);

  const aboutConfig = error ? [] : judgeConfig(config, paths.dir, starter);
  const about = (topic: Finding["topic"]): Finding[] => aboutConfig.filter((finding) => finding.topic === topic);
  const orNone = (topic: Finding["topic"]): Finding[] =>
    error || about(topic).length > 0 ? about(topic) : [findingsOn(topic).ok(`none is missing under ${starter.kind}`)];

  const findings = [
    error ? findingsOn("config").problem(error.message) : findingsOn("config").ok(`${config.path} is valid`),
    ...about("config"),
    ...aboutSchedule(snapshot, entries, loop, tick),
    ...(await judgeSchedule(entries.here, config)),
    ...[...folderFaults(paths.dir), ...(snapshot.faults ?? [])].map(findingsOn("last run").problem),
    aboutLastRun(snapshot, tick, entries.here.length > 0 || loop !== undefined),
    ...orNone("variables"),
    ...orNone("commands"),
    ...(await judgeWrappedJobs(entries, snapshot.now, mistakesIn)),
    ...(config.reportGroup === undefined ? [] : [judgeInbox(paths.dir, config.reportGroup)]),
    ...(config.channels.length > 0 ? aboutDelivery(snapshot) : []),
  ];
  return { configIsValid: !error, findings: findings.map((one) => ({ ...one, text: clean(config, one.text) })) };
}

function aboutSchedule(
  { state, now, config }: StoreSnapshot,
  { here, elsewhere, errors }: FoundEntries,
  loop: number | undefined,
  tick: number,
): Finding[] {
  const { ok, warning, problem } = findingsOn("schedule");
  const callsIt = (who: string, pace?: number): Finding =>
    ok(`${who} calls it${pace ? ` every ${formatDuration(pace)}` : ""}`);
  if (loop) return [callsIt(`"heartbeat run --loop" (PID ${loop})`, loopTick(config))];
  const unasked = [...errors.values()].map(warning);
  if (here.length > 0) return [...here.map((entry) => callsIt(describeEntry(entry), entry.tick)), ...unasked];

  const [first = 0, last = 0] = state.coverage.at(-1) ?? [];
  if (last - first >= HOUR && !isOverdue(last, tick, now))
    return [warning("neither cron nor a timer calls it, but runs come steadily"), ...unasked];
  const others = listSome(elsewhere.map(({ dir }) => dir));
  return [
    problem(`nothing calls it${others && ` (there is a schedule for --dir ${others})`}: run "heartbeat install"`),
    ...unasked,
  ];
}

/** Before the first run there is no folder, and the place where it will be made is tried. */
function folderFaults(dir: string): string[] {
  let path = privatePath(dir);
  while (!existsSync(path)) path = dirname(path);
  try {
    accessSync(path, constants.W_OK);
    return [];
  } catch (error) {
    return [`cannot write in ${path}: ${describeFileError(error)}`];
  }
}

function aboutLastRun({ dir, now }: StoreSnapshot, tick: number, isScheduled: boolean): Finding {
  const { ok, warning, problem } = findingsOn("last run");
  const { lastRun, status, detail } = readRecord(dir, SELF).record ?? {};
  const when = lastRun === undefined ? "there has been none" : formatAge(now - lastRun);
  if (!isOverdue(lastRun, tick, now))
    return status === "failed" ? problem(`${when}, and it failed: ${detail}`) : ok(`${when}: ${detail}`);
  if (!isScheduled) return problem(when);
  return isOverdue(installedAt(dir), tick, now)
    ? problem(`${when}, though one is due every ${formatDuration(tick)}`)
    : warning(`${when}; the schedule is new, so ask again in ${formatDuration(tick)}`);
}

/** One tick may be missed, and the run after it may take a while. */
function isOverdue(since: number | undefined, tick: number, now: number): boolean {
  return elapsed(since, now) > 2 * tick + MINUTE;
}

function aboutDelivery(snapshot: StoreSnapshot): Finding[] {
  const { ok, problem } = findingsOn("delivery");
  // A mirror is owed every open incident on every run, so that is no backlog.
  const mirrors = snapshot.config.channels.filter(({ style }) => style === "repeat").map(({ name }) => name);
  const pending = plan(snapshot).filter(({ silent }) => !silent);
  const owed = pending.filter(isOwed);
  const refused = refusingChannels(snapshot).map(({ channel, error }): Finding => {
    const names = owed.filter((decision) => decision.channel === channel).map(({ service }) => service.name);
    const backlog = names.length > 0 ? ` ${plural(names.length, "notice")} (${listSome([...new Set(names)])})` : "";
    return problem(`channel "${channel}" has refused${backlog}: ${error}`);
  });
  if (refused.length > 0) return refused;

  const next = owed.filter(({ channel }) => !mirrors.includes(channel)).length;
  const held = pending.filter(isHeld);
  const waiting = [
    next > 0 && `the next run sends ${plural(next, "notice")}`,
    held.length > 0 && `${plural(held.length, "notice")} held ("heartbeat explain ${held[0]?.service.name}" says why)`,
  ].filter((text) => text !== false);
  return [ok(waiting.join("; ") || "nothing is undelivered")];
}
