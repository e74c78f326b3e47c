/** Would a failure be noticed, and told? It only reads: no probe runs, no agent is called, nothing is sent. */
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { loadConfig, type Paths } from "../config/load.ts";
import { type Config, SELF } from "../core/model/config.ts";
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
import type { Finding } from "./finding.ts";
import { judgeConfig } from "./judge-config.ts";
import { judgeInbox } from "./judge-inbox.ts";
import { environmentOf, judgeSchedule } from "./judge-schedule.ts";
import { type FindMistakes, judgeWrappedJobs } from "./judge-wrapped-jobs.ts";
import { findLoop, LOOP } from "./running-loop.ts";
import { describeEntry, type FoundEntries, findScheduleEntries } from "./schedule-entries.ts";
import { userCron } from "./schedulers/cron.ts";

interface Judgement {
  configIsValid: boolean;
  findings: Finding[];
}

export async function judgeSetup(paths: Paths, findJobMistakes: FindMistakes): Promise<Judgement> {
  const { config, error } = loadConfig(paths);
  const snapshot = takeSnapshot(paths, config);
  const entries = await findScheduleEntries(paths.dir);
  const [entry] = entries.here;
  const loop = entry ? undefined : await findLoop(paths.dir);
  const scheduler = entry?.scheduler ?? (loop ? LOOP : userCron);
  const tick = entry?.tick ?? tickOf(snapshot);

  const aboutConfig = error
    ? []
    : judgeConfig(config, paths.dir, scheduler, await environmentOf(scheduler, entry?.env));
  const about = (topic: Finding["topic"]): Finding[] => aboutConfig.filter((finding) => finding.topic === topic);
  const orElse = (topic: Finding["topic"], text: string): Finding[] =>
    error || about(topic).length > 0 ? about(topic) : [{ topic, level: "ok", text }];

  const findings: Finding[] = [
    { topic: "config", level: error ? "problem" : "ok", text: error?.message ?? `${config.path} is valid` },
    ...about("config"),
    ...(loop ? [aboutLoop(loop, config)] : aboutSchedule(snapshot, entries, tick)),
    ...(await judgeSchedule(entries.here, config)),
    ...aboutFolder(paths.dir),
    ...(snapshot.faults ?? []).map((text): Finding => ({ topic: "last run", level: "problem", text })),
    aboutLastRun(snapshot, tick, entry !== undefined || loop !== undefined),
    ...orElse("variables", `none is missing under ${scheduler.kind}`),
    ...orElse("commands", `none is missing under ${scheduler.kind}`),
    ...(await judgeWrappedJobs(entries, snapshot.now, findJobMistakes)),
    ...judgeInbox(paths.dir, config.reportGroup),
    ...(config.channels.length > 0 ? aboutDelivery(snapshot) : []),
  ];
  return {
    configIsValid: error === undefined,
    findings: findings.map((finding) => ({ ...finding, text: clean(config, finding.text) })),
  };
}

function aboutLoop(pid: number, config: Config): Finding {
  const text = `"heartbeat run --loop" (PID ${pid}) calls it every ${formatDuration(loopTick(config))}`;
  return { topic: "schedule", level: "ok", text };
}

function aboutSchedule(
  { state, now }: StoreSnapshot,
  { here, elsewhere, errors }: FoundEntries,
  tick: number,
): Finding[] {
  const topic = "schedule";
  const unasked = [...errors.values()].map((text): Finding => ({ topic, level: "warning", text }));
  const scheduled = here.map((entry): Finding => {
    const pace = entry.tick === undefined ? "" : ` every ${formatDuration(entry.tick)}`;
    return { topic, level: "ok", text: `${describeEntry(entry)} calls it${pace}` };
  });
  if (scheduled.length > 0) return [...scheduled, ...unasked];

  const [first = 0, last = 0] = state.coverage.at(-1) ?? [];
  if (last - first >= HOUR && !isOverdue(last, tick, now))
    return [{ topic, level: "warning", text: "neither cron nor a timer calls it, but runs come steadily" }, ...unasked];
  const others =
    elsewhere.length > 0 ? ` (there is a schedule for --dir ${listSome(elsewhere.map(({ dir }) => dir))})` : "";
  return [{ topic, level: "problem", text: `nothing calls it${others}: run "heartbeat install"` }, ...unasked];
}

/** Before the first run there is no folder, and the place where it will be made is tried. */
function aboutFolder(dir: string): Finding[] {
  let path = privatePath(dir);
  while (!existsSync(path)) path = dirname(path);
  try {
    accessSync(path, constants.W_OK);
    return [];
  } catch (error) {
    return [{ topic: "last run", level: "problem", text: `cannot write in ${path}: ${describeFileError(error)}` }];
  }
}

function aboutLastRun({ dir, now }: StoreSnapshot, tick: number, isScheduled: boolean): Finding {
  const topic = "last run";
  const { lastRun, status, detail } = readRecord(dir, SELF).record ?? {};
  const when = lastRun === undefined ? "there has been none" : formatAge(now - lastRun);
  if (!isOverdue(lastRun, tick, now)) {
    return status === "failed"
      ? { topic, level: "problem", text: `${when}, and it failed: ${detail}` }
      : { topic, level: "ok", text: `${when}: ${detail}` };
  }
  if (!isScheduled) return { topic, level: "problem", text: when };
  return isOverdue(installedAt(dir), tick, now)
    ? { topic, level: "problem", text: `${when}, though one is due every ${formatDuration(tick)}` }
    : { topic, level: "warning", text: `${when}; the schedule is new, so ask again in ${formatDuration(tick)}` };
}

/** One tick may be missed, and the run after it may take a while. */
function isOverdue(since: number | undefined, tick: number, now: number): boolean {
  return elapsed(since, now) > 2 * tick + MINUTE;
}

function aboutDelivery(snapshot: StoreSnapshot): Finding[] {
  const topic = "delivery";
  // A mirror is owed every open incident on every run, so that is no backlog.
  const mirrors = snapshot.config.channels.filter(({ style }) => style === "repeat").map(({ name }) => name);
  const pending = plan(snapshot).filter(({ silent }) => !silent);
  const owed = pending.filter(isOwed);
  const refused = refusingChannels(snapshot).map(({ channel, error }): Finding => {
    const names = owed.filter((decision) => decision.channel === channel).map(({ service }) => service.name);
    const backlog = names.length > 0 ? ` ${plural(names.length, "notice")} (${listSome([...new Set(names)])})` : "";
    return { topic, level: "problem", text: `channel "${channel}" has refused${backlog}: ${error}` };
  });
  if (refused.length > 0) return refused;

  const next = owed.filter(({ channel }) => !mirrors.includes(channel)).length;
  const held = pending.filter(isHeld);
  const waiting = [
    next > 0 && `the next run sends ${plural(next, "notice")}`,
    held.length > 0 && `${plural(held.length, "notice")} held ("heartbeat explain ${held[0]?.service.name}" says why)`,
  ].filter((text) => text !== false);
  return [{ topic, level: "ok", text: waiting.join("; ") || "nothing is undelivered" }];
}
