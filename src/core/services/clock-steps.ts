/**
 * heartbeat's time does not go back on one reading of the clock.
 *
 * A clock that is far behind is doubted: time goes on from the last run at that clock's pace, and nothing stored is
 * changed. Once a step back is believed, every time that the old clock wrote moves back with it, and so keeps its age.
 */
import { DAY, HOUR, MINUTE, SECOND } from "../../time/duration.ts";
import { type Snapshot, tickOf, timeForLimits } from "../model/snapshot.ts";
import type { State } from "../model/state.ts";

/** Stored times come from our own clock, so they get less leeway than those of other writers. */
const SMALLEST_STEP = 30 * SECOND;
/** A step of up to this much is an ordinary correction, as by NTP or of a clock that was set to local time. */
const LARGEST_CORRECTION = DAY;
/** A clock that has kept going for so long is taken to be right. */
const PROBATION = HOUR;

/** A stored number that is larger is a time. */
const LARGEST_COUNT = 1e11;
/** What a check type remembers, and a time that the user named. */
const NO_READINGS = ["memo", "ranFor"];

type Reader = Pick<Snapshot, "config"> & { state: State };

/** Takes a reading of the clock, and returns the time to go by. */
export function followClock(reader: Reader, clock: number): number {
  const { state } = reader;
  const trusted = timeForLimits({ ...reader, now: Infinity });
  // From years ahead straight to the past: the leap is undone first, so that time does not go on from it.
  if (trusted !== Infinity && clock < trusted - LARGEST_CORRECTION)
    lagAfterStep(reader, trusted + MINUTE, latestOf(state));
  const latest = latestOf(state);
  const now = clock + (latest > clock + SMALLEST_STEP ? lagAfterStep(reader, clock, latest) : 0);
  if (Math.abs(now - latest) > SMALLEST_STEP) state.latestTime = now;
  return now;
}

function latestOf({ lastRun = 0, latestTime = 0 }: State): number {
  return Math.max(lastRun, latestTime);
}

function lagAfterStep(reader: Reader, clock: number, latest: number): number {
  const { state } = reader;
  const known = state.wrongClock;
  const wasDoubted = known !== undefined && known.until + known.lag >= latest - SMALLEST_STEP;
  // The clock is right again, and the time that was guessed for it is a little ahead.
  if (wasDoubted && latest - clock <= tickOf(reader)) return latest - clock;
  const goesOn = wasDoubted && clock > known.until - SMALLEST_STEP && clock < known.until + DAY;
  const doubt = goesOn ? known : { since: clock, lag: nextRunTime(reader, latest) - clock };
  // The dead-man must not miss this run.
  if (!goesOn) state.pinged = undefined;
  const oldSince = oldClockSince(state, clock, latest);
  const wasOldBrief =
    latest - oldSince < PROBATION && state.coverage.some(([first]) => first <= clock + LARGEST_CORRECTION);
  if (latest - clock > LARGEST_CORRECTION && !wasOldBrief && clock - doubt.since < PROBATION) {
    state.wrongClock = { ...doubt, until: clock };
    return doubt.lag;
  }
  state.wrongClock = undefined;
  // The old clock may have gone on for up to a tick after it was last read.
  state.setBack = { from: Math.max(latest + tickOf(reader), state.setBack?.from ?? 0), to: clock };
  moveBack(state, clock, oldSince, Math.min(doubt.lag, 2 * (latest - clock)));
  return 0;
}

/** How much time has passed is not known. One tick is assumed, so that what is due in every run is due in this one. */
function nextRunTime(reader: Reader, latest: number): number {
  const { lastRun = 0, intervals = [] } = reader.state;
  return Math.max(latest, lastRun + (reader.config.tick ?? Math.min(...intervals, tickOf(reader))));
}

/** The earliest of the times ahead of the clock that are known to have been read from the old one. */
function oldClockSince({ coverage }: State, clock: number, latest: number): number {
  const [first = latest] = coverage.find(([, last]) => last > clock + SMALLEST_STEP) ?? [];
  return Math.max(first, clock);
}

function moveBack(state: State, clock: number, oldSince: number, step: number): void {
  const { coverage, gap, setBack } = state;
  // A command may have read the old clock before any run did.
  const from = Math.max(oldSince - PROBATION, clock + SMALLEST_STEP, LARGEST_COUNT);
  const moved = (time: number): number => (time >= from ? time - step : time);
  Object.assign(state, { coverage: [], gap: gap && gap.until < from ? gap : undefined, setBack: undefined });
  mapTimes(state, moved, new Set());
  // A clock that was days ahead must not use up an `at` that is still to come.
  for (const { check } of state.services.values())
    if (check?.ranFor && check.ranFor > clock && step > LARGEST_CORRECTION) check.ranFor = undefined;
  state.setBack = setBack;
  state.coverage = coverage.filter(([first]) => first <= clock).map(([first, last]) => [first, Math.min(last, clock)]);
  const [first = 0] = coverage.at(-1) ?? [];
  const [, reached = 0] = state.coverage.at(-1) ?? [];
  if (first > clock && moved(first) > reached + PROBATION) state.coverage.push([moved(first), state.lastRun ?? clock]);
}

/** Planned maintenance keeps the times that the user named. */
function mapTimes(value: unknown, map: (time: number) => number, seen: Set<unknown>): void {
  if (typeof value !== "object" || value === null || seen.has(value) || ("planned" in value && value.planned)) return;
  seen.add(value);
  for (const [key, field] of Object.entries(value instanceof Map ? [...value.values()] : value)) {
    if (NO_READINGS.includes(key)) continue;
    if (typeof field !== "number") mapTimes(field, map, seen);
    else if (map(field) !== field) Object.assign(value, { [key]: map(field) });
  }
}
