// The alert rules as the manual states them, sharing no code with src/core. Where the manual leaves a choice, a
// notice is optional.
import { readClock } from "../support/wall-clock.ts";

const MINUTE = 60_000;
const DAY = 1440;
export const ZONE = "Europe/Berlin";
export const QUIET_HOURS = ["22:00-02:30", "Sun 02:30-09:00"];
const isQuiet = ({ weekday, minutes }) => minutes >= 1320 || minutes < 150 || (weekday === 0 && minutes < 540);
const hours = (text, holds) => ({ text, holds });

/** Lengths are minutes. */
export const CHECKS = {
  web: {},
  db: { cooldown: 30, urgent: true },
  router: { every: 15 },
  api: { every: 5, dependsOn: "router" },
  flaky: { every: 10, failAfter: 3, recoverAfter: 2 },
  batch: {
    urgent: true,
    maintenance: hours("Sun 01:00-04:00", ({ weekday, minutes }) => weekday === 0 && minutes >= 60 && minutes < 240),
  },
  office: {
    every: 30,
    active: hours("Mon-Fri 09:00-17:00", ({ weekday, minutes }) => weekday % 6 > 0 && minutes >= 540 && minutes < 1020),
  },
  nightly: { dailyAt: 150 },
};
export const CHANNELS = { chat: "degraded", mail: "degraded", phone: "failed" };

export function model() {
  const checks = Object.entries(CHECKS).map(([name, rules]) => ({
    name,
    ...{ every: 0, failAfter: 1, recoverAfter: 1, ...rules },
    results: [],
    listeners: Object.keys(CHANNELS).map((channel) => ({ channel })),
  }));
  const named = (name) => checks.find((check) => check.name === name);
  const refusing = new Set();
  let now: number;
  let clock: ReturnType<typeof readClock>;

  const hasPassed = (minutes, then = -Infinity) =>
    then > now + 5 * MINUTE || now - then >= minutes * MINUTE - Math.min(20_000, (minutes * MINUTE) / 4);
  const dayOf = ({ dailyAt }) => Math.floor((clock.shown.getTime() / MINUTE - dailyAt) / DAY);
  const isHeld = (check, mutes) =>
    check.maintenance?.holds(clock) ||
    (mutes.get(check.name)?.until > now && mutes.get(check.name).since <= now + 5 * MINUTE) ||
    named(check.dependsOn)?.incident?.status === "failed" ||
    (isQuiet(clock) && !check.urgent);

  /** Whether it must be probed (true), must not (false), or may be. */
  function isDue(check) {
    if (check.active?.holds(clock) === false) return false;
    if (check.probedAt === undefined || check.probedAt > now + 5 * MINUTE) return true;
    if (check.dailyAt ? dayOf(check) > check.day : check.every === 0 || hasPassed(check.every, check.probedAt))
      return true;
    const isBad = check.results[0] !== "ok";
    if (isBad !== Boolean(check.incident) && !check.maintenance) return true;
    const isDependedOn = checks.some(({ dependsOn }) => dependsOn === check.name);
    return isDependedOn || check.results.some((status) => status !== "ok") ? undefined : false;
  }

  function takeResult(check, status) {
    Object.assign(check, { probedAt: now, day: dayOf(check), results: [status, ...check.results.slice(0, 2)] });
    const inARow = (count) =>
      check.results.length >= count &&
      check.results.slice(0, count).every((one) => (one === "ok") === (status === "ok"));
    if (status === "ok" && check.incident && inARow(check.recoverAfter)) {
      check.incident = undefined;
      for (const listener of check.listeners) {
        listener.missed = listener.missed === "must" ? "must" : (listener.unheard ?? listener.missed);
        listener.unheard = undefined;
      }
    } else if (status !== "ok" && check.incident) check.incident.status = status;
    else if (status !== "ok" && inARow(check.failAfter) && !check.maintenance?.holds(clock))
      check.incident = { status, openedAt: now };
  }

  const troubleFor = ({ incident }, { channel }) =>
    incident?.status === "failed" || CHANNELS[channel] === "degraded" ? incident : undefined;

  /** The kind of alert or all-clear that is owed, with "?" after one that is optional. */
  function owed(check, listener) {
    const { last, escalatedAt } = listener;
    const trouble = troubleFor(check, listener);
    const cooldown = check.cooldown ?? 60;
    const isCool = hasPassed(cooldown, last?.at);
    const mayBeBack = check.failAfter > 1 && !check.incident && check.results[0] !== "ok";
    const mayBeOver = check.recoverAfter > 1 && check.incident && check.results[0] === "ok";
    if (!trouble && (mayBeBack || mayBeOver)) return undefined;
    if (!trouble) return last && !last.cleared && (last.kind !== "flapping" || isCool) ? "recovered" : undefined;
    if (!last || last.cleared) return isCool ? "failing" : "flapping";
    const isWorse = last.status === "degraded" && trouble.status === "failed";
    if (isWorse && hasPassed(cooldown, escalatedAt)) return "failing";
    const slowed = trouble.status === "degraded" ? DAY : Math.min(60 * 2 ** last.reminders, DAY);
    if (hasPassed(check.cooldown ?? (last.kind === "flapping" ? cooldown : slowed), last.at)) return "reminder";
    return isCool && (isWorse || last.trouble !== trouble) ? "reminder?" : undefined;
  }

  function hear(check, listener, kind) {
    const { last } = listener;
    const trouble = troubleFor(check, listener);
    if (kind === "missed") listener.missed = undefined;
    else if (kind === "recovered") last.cleared = true;
    else {
      if (kind === "failing" && last?.status === "degraded" && trouble.status === "failed") listener.escalatedAt = now;
      const reminders = kind === "reminder" ? 1 + (last.trouble === trouble ? last.reminders : 0) : 0;
      listener.last = { kind, trouble, status: trouble.status, at: now, reminders };
      listener.unheard = undefined;
    }
  }

  function followListener(check, listener, { tried, down, mutes }, fault) {
    const { channel, last, missed } = listener;
    const held = isHeld(check, mutes);
    const expected = held ? [] : [missed && (missed === "must" ? "missed" : "missed?"), owed(check, listener)];
    const kinds = tried.filter((one) => one.name === check.name && one.channel === channel).map(({ kind }) => kind);
    const wanted = expected.filter((kind) => kind && (!kind.endsWith("?") || kinds.includes(kind.slice(0, -1))));
    if (`${wanted.map((kind) => kind.replace("?", "")).sort()}` !== `${kinds.sort()}`)
      return fault(`${channel} was owed [${wanted}] about ${check.name}, and got [${kinds}]`);

    const trouble = troubleFor(check, listener);
    if (trouble && !held && (last?.trouble !== trouble || last.cleared)) {
      if (kinds.some((kind) => kind !== "missed")) listener.unheard = "must";
      else if (refusing.has(channel)) listener.unheard ??= "may";
    }
    if (!down.has(channel)) for (const kind of kinds) hear(check, listener, kind);
  }

  /** Follows one run: what it probed, with each status, and what it tried to send. Returns where it went wrong. */
  return function follow(run) {
    const faults = [];
    const fault = (text) => faults.push(`${clock.text}: ${text}`);
    [now, clock] = [run.now, readClock(run.now, ZONE)];
    for (const check of checks) {
      const status = run.probed.get(check.name);
      if (isDue(check) === !status) fault(`${check.name} was ${status ? "probed out of turn" : "not probed"}`);
      if (status) takeResult(check, status);
    }
    for (const check of checks) {
      const held = isHeld(check, run.mutes);
      if (check.failedInHold && !held && check.active?.holds(clock) !== false && !run.probed.has(check.name))
        fault(`${check.name} was not probed after its hold`);
      check.failedInHold = held && (check.results[0] ?? "ok") !== "ok";
      if (check.dependsOn && check.incident?.openedAt === now && !run.probed.has(check.dependsOn))
        fault(`${check.name} began to fail, and ${check.dependsOn} was not probed`);
      for (const listener of check.listeners) followListener(check, listener, run, fault);
    }
    for (const { channel } of run.tried) refusing[run.down.has(channel) ? "add" : "delete"](channel);
    return faults;
  };
}
