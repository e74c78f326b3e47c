/** What is valid, and very likely not what was meant. `validate`, `install` and `doctor` all say it. */

import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Agent } from "../agents/runner.ts";
import { CHANNEL_TYPES } from "../channels/index.ts";
import { SELF } from "../core/model/config.ts";
import { besideCheck } from "../core/model/job-name.ts";
import { newsTakers } from "../core/notify/news.ts";
import { listHostReports } from "../store/host-reports.ts";
import { listRecords, readRecord, readThresholds } from "../store/records.ts";
import { readCommonFiles } from "../system/certificates.ts";
import { describeFault } from "../text/faults.ts";
import { didYouMean, listSome } from "../text/text.ts";
import { DAY, formatDuration, MINUTE } from "../time/duration.ts";
import { inWindows, nextEdge, presentOrNext } from "../time/window.ts";
import { formatLocal } from "../time/zone.ts";
import { makesNews, mayCall, mostAgentCalls, usedAgents } from "./agent-calls.ts";
import { aboutAgent, aboutAgentOfCheck, aboutAgentOfJob } from "./agent-warnings.ts";
import { sayAbout, whereIs } from "./document.ts";
import { keysWithPlaceholder } from "./for-each.ts";
import { type Check, checksAndJobs, enabledChecks, type FullConfig, type JobEntry, type Page } from "./model.ts";
import { unmatchedPatterns } from "./pages.ts";
import { dropInFolder } from "./sources.ts";

export function findWarnings(config: FullConfig, dir: string, now: number): string[] {
  const faults = [...config.problems.map(describeFault), ...findUnusable(config, now).map(willFail)];
  return [...faults.map(config.redact), ...warningsBeyondVariables(config, dir, now)];
}

/** `doctor` reports the rest as problems. */
export function warningsBeyondVariables(config: FullConfig, dir: string, now: number): string[] {
  const checks = enabledChecks(config);
  const isIdle =
    checks.length + config.jobs.size === 0 &&
    listRecords(dir).every((name) => name === SELF) &&
    listHostReports(dir).length === 0;
  return [
    ...(isIdle ? ["nothing is watched: add a [[checks]] or [[services]] entry"] : []),
    ...readCommonFiles(config.trust).faults,
    ...aboutChannels(config),
    ...aboutQuotas(config, checks),
    ...checks.flatMap((check) => placed(check, aboutCheck(config, check, now))),
    ...[...config.jobs.values()].flatMap((job) => placed(job, aboutAgentOfJob(job))),
    ...[...checks, ...config.jobs.values()].flatMap(aboutAction),
    ...aboutClashes(config, dir),
    ...config.pages.flatMap((page) => aboutPage(config, page, dir)),
    ...mostAgentCalls(config, now).flatMap(aboutAgent),
    ...aboutPermissions(config),
  ].map(config.redact);
}

/** Those that bear on one check and its agent, for whoever has just made or changed it. */
export function warningsAbout(config: FullConfig, check: Check, now: number): string[] {
  const { at = Infinity } = check;
  const calls = mayCall(check) ? mostAgentCalls(config, now).filter(({ agent }) => agent === check.agent?.agent) : [];
  return [
    ...(check.unusable ? [`it will fail, since ${check.unusable}`] : []),
    ...(at < now ? [`its "at", ${formatLocal(at, config.zone)}, is already past`] : []),
    ...aboutQuietHours(config, check),
    ...aboutCheck(config, check, now),
    ...calls.flatMap(({ agent }) => ifUnusable(agent)).map(willFail),
    ...calls.flatMap(aboutAgent),
  ].map(config.redact);
}

function aboutQuietHours(config: FullConfig, { id, at, target, policy }: Check): string[] {
  if (at === undefined || policy.urgent) return [];
  const takers = newsTakers(config, id, target);
  const hours = config.channels
    .filter(({ name }) => takers.includes(name))
    .map(({ quietHours = config.quietHours }) => quietHours);
  if (hours.length === 0 || !hours.every((windows) => inWindows(windows, at, config.zone))) return [];
  const end = Math.min(...hours.map((windows) => nextEdge(windows, at, config.zone) ?? Infinity));
  const until = end === Infinity ? "" : ` until ${formatLocal(end, config.zone)}`;
  return [`quiet hours will hold it${until}; set urgent = true to get it on time`];
}

function willFail({ subject, cause }: Unusable): string {
  return `${subject} will fail: ${cause}`;
}

function placed({ entry }: Check | JobEntry, warnings: string[]): string[] {
  return warnings.map((warning) => sayAbout(entry, warning));
}

function aboutChannels(config: FullConfig): string[] {
  const used = config.channels.map(({ type }) => type);
  return [
    used.every(({ onlyPrints }) => onlyPrints) &&
      (config.reportsToHub
        ? "nobody is alerted while the hub is out of reach: add a [[channels]] entry with standby = true"
        : "the only channel is the console, which cron throws away unless it can send mail: add a [[channels]] entry"),
    ...config.channels.map(
      ({ name, standby = false }) =>
        standby &&
        !config.reportsToHub &&
        `channel "${name}" is never used: it has "standby", but report_to is not set`,
    ),
    ...config.channels.map(
      ({ style, quietHours = [], entry }) =>
        style === "repeat" &&
        quietHours.length > 0 &&
        sayAbout(entry, `"quiet_hours" has no effect, since it gets every open incident on every run`, "quiet_hours"),
    ),
    ...CHANNEL_TYPES.filter((type) => !used.includes(type)).flatMap((type) => type.warningsIfUnused?.(config) ?? []),
  ].filter((warning) => warning !== false);
}

function aboutQuotas({ channels, tick = MINUTE }: FullConfig, checks: Check[]): string[] {
  return channels.flatMap(({ name, type, keys, unusable, entry }) => {
    const quota = unusable ? undefined : type.dailyQuota?.(keys);
    const spenders = checks.filter(({ every, schedule, policy: { cooldown = DAY, channels = [name] } }) => {
      const aDay = DAY / Math.max(cooldown, every, tick);
      return quota !== undefined && schedule === undefined && channels.includes(name) && aDay > quota;
    });
    if (spenders.length === 0) return [];
    const names = listSome(spenders.map((check) => check.name));
    return sayAbout(
      entry,
      `its server takes ${quota} messages a day, and reminders about ${names} could use them up: raise the cooldown`,
    );
  });
}

function aboutCheck(config: FullConfig, check: Check, now: number): string[] {
  const { tick = 0 } = config;
  const { every, schedule, entry, policy, target } = check;
  return [
    schedule === undefined &&
      every > 0 &&
      every < tick &&
      `its interval of ${formatDuration(every)} is shorter than "tick", the time between runs, so it runs every ${formatDuration(tick)}`,
    ...keysWithPlaceholder(entry.item === undefined ? entry.table : {}).map(
      (key) => `its "${key}" has {item} in it, which is not filled in without "for_each"`,
    ),
    ...aboutAgentOfCheck(check),
    check.activeHours.length > 0 &&
      check.activeHours.every((window) => !presentOrNext(window, now, config.zone)) &&
      'its "active_hours" are all past, so it never runs',
    policy.channels?.length === 0 && "its list of channels is empty, so no alert is sent when it fails",
    makesNews(check) &&
      check.trigger !== "failed" &&
      target !== "none" &&
      newsTakers(config, check.id, target).length === 0 &&
      'none of its channels takes news, so what it finds is shown only by "heartbeat notifications"',
    ...warningsOfType(config, check, now),
  ].filter((warning) => warning !== false);
}

function aboutAction({ entry, policy: { action } }: Pick<Check, "entry" | "policy">): string[] {
  const idle = action ? [] : ["on_fail_limit", "on_fail_timeout", "on_fail_wait"].filter((key) => key in entry.table);
  if (action?.unusable) return [sayAbout(entry, `"on_fail" will not run: ${action.unusable}`, "on_fail")];
  return idle.map((key) => sayAbout(entry, `"${key}" has no effect without "on_fail"`, key));
}

export function warningsOfType({ zone, redact, workspace: shared }: FullConfig, check: Check, now: number): string[] {
  const { type, keys, unusable, timeout, activeHours, isLimited, agent } = check;
  const workspace = isLimited && agent ? agent.agent.workspace : shared;
  const every = check.schedule === undefined ? check.every : undefined;
  return unusable
    ? []
    : (type.warnings?.(keys, { now, zone, workspace, every, timeout, activeHours, redact }) ?? []).map(redact);
}

function aboutClashes({ checks }: FullConfig, dir: string): string[] {
  const records = new Set(listRecords(dir));
  const isForeign = (name: string): boolean => {
    const { record } = records.has(name) ? readRecord(dir, name) : {};
    return record !== undefined && record.kind !== "check";
  };
  return [...checks.values()]
    .filter(({ name }) => records.has(besideCheck(name)) || isForeign(name))
    .map(({ name, entry }) => sayAbout(entry, `a job reports as "${name}" too, so rename one of them`));
}

function aboutPage(config: FullConfig, page: Page, dir: string): string[] {
  const { entry, file } = page;
  const configured = checksAndJobs(config).map(({ name }) => name);
  const names = [...configured, ...listRecords(dir), ...readThresholds(dir).thresholds.keys(), SELF];
  return [
    ...unmatchedPatterns(page, names).map((pattern) =>
      sayAbout(entry, `"${pattern}" matches no check or service.${didYouMean(pattern, names)}`, "groups"),
    ),
    ...(existsSync(dirname(file)) ? [] : [sayAbout(entry, `the folder ${dirname(file)} does not exist`, "file")]),
  ];
}

function aboutPermissions({ path, sources, envFile }: FullConfig): string[] {
  const files = [...sources.map((source) => source.path), ...(envFile ? [envFile] : [])];
  return [...files, dirname(path), dropInFolder(path)]
    .filter((file) => existsSync(file) && isWritableByOthers(file))
    .map((file) => `others can write ${file}, and so run commands as you: chmod go-w ${file}`);
}

/** Many systems give each user a group of their own, with the same number. */
function isWritableByOthers(path: string): boolean {
  const { mode, uid, gid } = statSync(path);
  return (mode & 0o002) !== 0 || ((mode & 0o020) !== 0 && (gid !== uid || uid === 0));
}

/** What a variable that is missing or wrong breaks. None of it is an error of the config. */
interface Unusable {
  /** `heartbeat.toml:14: check "backup"`, or `agent "main"`. */
  subject: string;
  cause: string;
}

export function findUnusable(config: FullConfig, now: number): Unusable[] {
  const entries = [...enabledChecks(config), ...config.channels].flatMap(({ entry, unusable }) =>
    unusable ? { subject: `${whereIs(entry)}: ${entry.label}`, cause: unusable } : [],
  );
  return [...entries, ...usedAgents(config, now).flatMap(ifUnusable)];
}

function ifUnusable({ id, unusable }: Agent): Unusable[] {
  return unusable ? [{ subject: `agent "${id}"`, cause: unusable }] : [];
}
