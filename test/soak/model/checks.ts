// When a check is probed, when its incidents open and close, and when its notices are held.
import { readClock } from "../../support/wall-clock.ts";
import { endBout, inMaintenance } from "./escalation.ts";
import { followItems } from "./items.ts";
import { CHECKS, isQuiet, ZONE } from "./setup.ts";
import { DAY, hasPassed, MINUTE } from "./time.ts";

export function newChecks() {
  const checks = Object.entries(CHECKS).map(([name, rules]) => ({
    name,
    ...{ every: 0, failAfter: 1, recoverAfter: 1, ...rules },
    results: [],
    /** For each result, newest first, whether it counts toward a `fail_after` such as "3 of 8". */
    counted: [],
    spells: [],
    attempts: [],
  }));
  for (const check of checks) {
    check.dependency = checks.find(({ name }) => name === check.dependsOn);
    check.isDependedOn = checks.some(({ dependsOn }) => dependsOn === check.name);
  }
  return checks;
}

/** Leaves on each check its `incident`, whether one `hasJustEnded`, and whether it `isHeld` on any channel. */
export function followChecks(checks, run) {
  const { now, clock, probed, fault } = run;
  for (const check of checks) {
    check.isServiced = inMaintenance(check, run, now, clock);
    followStep(check, run);
    const [status, before] = [probed.get(check.name), check.incident];
    const wasFailed = before?.status === "failed";
    if (isDue(check, run) === !status) fault(`${check.name} was ${status ? "probed out of turn" : "not probed"}`);
    if (status) takeResult(check, status, run);
    if (status && check.items) followItems(check, run.items.get(check.name), now);
    check.hasJustEnded = Boolean(before && !check.incident);
    check.hasJustEased = wasFailed && check.incident?.status === "degraded";
  }
  for (const check of checks) {
    check.isHeld = isHeld(check, run);
    if (check.failedInHold && !check.isHeld && check.active?.holds(clock) !== false && !probed.has(check.name))
      fault(`${check.name} was not probed after its hold`);
    check.failedInHold = check.isHeld && (check.results[0] ?? "ok") !== "ok";
    if (check.dependsOn && check.incident?.openedAt === now && !probed.has(check.dependsOn))
      fault(`${check.name} began to fail, and ${check.dependsOn} was not probed`);
  }
}

function followStep(check, { now, moved }) {
  const scheduledAt = moved(check.scheduledAt);
  // An extra probe does not move the schedule, so one that lies ahead does not bring the next any nearer.
  const isExtraAhead = scheduledAt === check.scheduledAt && moved(check.probedAt) !== check.probedAt;
  const probedAt = isExtraAhead ? now : moved(check.probedAt);
  if (check.dailyAt && probedAt !== check.probedAt) check.day = dayOf(check, readClock(probedAt, ZONE));
  Object.assign(check, { scheduledAt, probedAt, badSince: moved(check.badSince), attempts: check.attempts.map(moved) });
  check.okSince = moved(check.okSince);
  for (const key of check.incident ? ["since", "failedSince", "ackedAt"] : [])
    check.incident[key] = moved(check.incident[key]);
  for (const bout of Object.values(check.bouts ?? {})) if (bout) bout.until = moved(bout.until);
  for (const spell of check.spells) spell.goneAt = moved(spell.goneAt);
}

const dayOf = ({ dailyAt }, clock) => Math.floor((clock.shown.getTime() / MINUTE - dailyAt) / DAY);

/** Whether its interval or schedule calls for a probe, even if the last one was an extra one. */
function isScheduled(check, { now, clock }) {
  if (check.probedAt === undefined) return true;
  if (check.dailyAt) return dayOf(check, clock) > check.day;
  return check.every === 0 || hasPassed(check.every, check.probedAt, now);
}

/** Whether it must be probed (true), must not (false), or may be. */
function isDue(check, { now, clock }) {
  if (check.active?.holds(clock) === false) return false;
  if (isScheduled(check, { now, clock })) return true;
  const { count, minutes } = check.onFail ?? {};
  const attemptsRemain = check.attempts.filter((at) => now - at < minutes * MINUTE).length < count;
  if (check.incident && check.results[0] === "failed" && attemptsRemain) return true;
  const isBad = check.results[0] !== "ok";
  const isUndecided = isBad ? !check.incident : check.incident && !failsTooOften(check);
  if (isUndecided && !check.maintenance && !check.isServiced) return true;
  return check.isDependedOn || check.incident || check.wasOpen || check.results.some((status) => status !== "ok")
    ? undefined
    : false;
}

const failsTooOften = ({ counted, failAfter }) => counted.filter(Boolean).length >= failAfter;

function takeResult(check, status, run) {
  const { now, clock } = run;
  if (isScheduled(check, { now, clock })) check.scheduledAt = now;
  // The probe that closes an incident may be an extra one, which does not move the schedule.
  check.wasOpen = Boolean(check.incident);
  check.badSince = status === "ok" ? undefined : (check.badSince ?? now);
  check.okSince = status === "ok" ? (check.okSince ?? now) : undefined;
  check.counted = [status !== "ok" && !check.isServiced, ...check.counted].slice(0, check.among ?? 0);
  Object.assign(check, { probedAt: now, day: dayOf(check, clock), results: [status, ...check.results.slice(0, 2)] });
  const inARow = (count) =>
    check.results.length >= count && check.results.slice(0, count).every((one) => (one === "ok") === (status === "ok"));
  if (status === "ok") {
    if (!check.incident || !inARow(check.recoverAfter) || failsTooOften(check)) return;
    for (const level of new Set(["degraded", check.incident.status])) endBout(check, level, check.okSince, run);
    check.incident = undefined;
  } else if (check.incident) {
    if (status === "failed" && check.incident.status === "degraded")
      Object.assign(check.incident, { isAcked: false, failedSince: now });
    if (status === "degraded" && check.incident.status === "failed") endBout(check, "failed", now, run);
    check.incident.status = status;
  } else if ((inARow(check.failAfter) || failsTooOften(check)) && !check.isServiced)
    check.incident = { status, openedAt: now, since: check.badSince, failedSince: check.badSince };
}

export function isHeld(check, run, channel?) {
  return isHeldByDay(check, run, channel) || ((channel?.quiet?.holds ?? isQuiet)(run.clock) && !check.urgent);
}

/** By anything but quiet hours. */
export function isHeldByDay(check, run, channel?) {
  const isBehind = check.dependency && holdsDependents(check.dependency, channel) && !isLeftToItself(check, run);
  return check.isServiced || isMuted(check, run) || isBehind;
}

function isMuted({ name }, { now, mutes }) {
  const mute = mutes.get(name);
  return mute?.until > now && mute.since - now <= mute.until - mute.since;
}

/** Urgent trouble behind a dependency that nobody is being told of. */
function isLeftToItself({ urgent, incident, dependency }, run) {
  if (!urgent || !incident || dependency.isServiced) return false;
  return isMuted(dependency, run) || (dependency.incident?.isAcked && dependency.incident.ackedAt < incident.since);
}

/** Whether `on_fail` may not run. Quiet hours and routing play no part in that. */
export function isBarred(check, run) {
  return check.incident?.isAcked || isHeldByDay({ ...check, urgent: false }, run);
}

function holdsDependents(check, channel) {
  const status = check.incident?.status;
  if (check.isServiced) return (status ?? check.results[0]) === "failed";
  return status === "failed" && (!channel || isRouted(check, channel));
}

const isRouted = ({ channels }, { name }) => channels?.includes(name) ?? true;

/** The open incident, if it is routed to this channel and bad enough for it. */
export const troubleFor = (check, channel) =>
  isRouted(check, channel) && (check.incident?.status === "failed" || channel.least === "degraded")
    ? check.incident
    : undefined;

/** Whether the trouble that this channel cares about came to an end in this run. */
export const isJustOver = (check, channel) => check.hasJustEnded || (check.hasJustEased && channel.least === "failed");
