/**
 * heartbeat's time does not leap on one reading of the clock. There are two rules:
 *
 * 1. A clock that is far off is doubted for an hour. Meanwhile the time is guessed: it goes on from the last run.
 * 2. When the clock is corrected, the times that were read from the wrong one, or guessed, move with it and keep their
 *    age. So no duration grows, and no hold or limit ends early. Any other step ahead is a gap in runs.
 */
import { CLOCK_TOLERANCE, DAY, HOUR, MINUTE, SECOND } from "../../time/duration.ts";
import { INTERVALS_KEPT, type Snapshot, tickOf } from "../model/snapshot.ts";
import type { State, WrongClock } from "../model/state.ts";
import { holdsIn, moveAhead, moveBack } from "./move-times.ts";

/** Stored times come from our own clock, so they get less leeway than those of other writers. */
const SMALLEST_STEP = 30 * SECOND;
/** A step back of up to this much is an ordinary correction, as by NTP or of a clock that was set to local time. */
const LARGEST_CORRECTION = DAY;
/** A step ahead of up to this much is a gap in runs. */
const LONGEST_GAP = 365 * DAY;
/** A clock that has kept going for so long is taken to be right. */
const PROBATION = HOUR;

export interface ClockHistory extends Pick<State, "setBack" | "wrongClock"> {
  now: number;
  tick: number;
}

type ClockReader = Pick<Snapshot, "config" | "canRemember"> & { state: State };

interface Reading {
  clock: number;
  /** When the state was last changed. */
  latest: number;
  /** The time that is assumed to pass between runs. */
  tick: number;
  /** The time that the clock was expected to show. */
  expected: number;
  /** The doubt under which the state was last changed. */
  doubt?: WrongClock;
}

/** Takes a reading of the clock, and returns the time to go by. */
export function followClock(reader: ClockReader, clock: number): number {
  const reading = readingOf(reader, clock);
  const now = reading.latest === 0 ? clock : timeAt(reader, reading);
  if (Math.abs(now - reading.latest) > SMALLEST_STEP) reader.state.latestTime = now;
  return now;
}

/** The same for those who only read. Unless a run doubts the clock, they must see how long ago the last one was. */
export function readClock(reader: ClockReader, clock: number): number {
  const { latest, doubt } = readingOf(reader, clock);
  const isDoubted = doubt !== undefined && Math.abs(clock - doubt.until) < Math.max(PROBATION, 2 * tickOf(reader));
  return clock > latest + LONGEST_GAP && !isDoubted ? clock : followClock(reader, clock);
}

/**
 * A time that a job read from the clock, on the clock that heartbeat goes by. One that lies ahead has no place, unless
 * the clock may have shown it before a correction.
 */
export function dated(time: number, { now, tick, setBack, wrongClock }: ClockHistory): number | undefined {
  const isAhead = time > now + CLOCK_TOLERANCE;
  // The time that a clock was ahead by comes in the end.
  const mayBeOff = wrongClock && (wrongClock.lag > 0 || isAhead);
  if (mayBeOff && time >= wrongClock.since - tick && time <= wrongClock.until + tick)
    return Math.min(time + wrongClock.lag, now);
  if (!isAhead) return time;
  if (setBack && time <= setBack.from) return setBack.to;
  if (!wrongClock) return undefined;
  // A guess is only the earliest that the time can be, and hides any step that the clock took meanwhile.
  const { endedAt } = wrongClock;
  return endedAt === undefined ? now : time <= endedAt + LARGEST_CORRECTION ? Math.min(endedAt, now) : undefined;
}

/**
 * One tick is assumed to have passed, so that what is due in every run is due in this one. Until regular runs have shown
 * the tick it is cron's shortest, so that no duration overstates.
 */
function readingOf(reader: ClockReader, clock: number): Reading {
  const { lastRun = 0, latestTime = 0, intervals = [], wrongClock } = reader.state;
  const shortest = Math.min(...intervals);
  const regular = intervals.filter((interval) => interval <= shortest + SMALLEST_STEP);
  const isKnown = intervals.length === INTERVALS_KEPT && regular.length > INTERVALS_KEPT / 2;
  const tick = reader.config.tick ?? Math.min(shortest, isKnown ? tickOf(reader) : MINUTE);
  const latest = Math.max(lastRun, latestTime);
  const doubt = wrongClock?.endedAt === undefined ? wrongClock : undefined;
  return { clock, latest, tick, expected: Math.max(latest, lastRun + tick), doubt };
}

function timeAt(reader: ClockReader, reading: Reading): number {
  const { state } = reader;
  const { clock, latest, expected, doubt } = reading;
  const regained = regainedStep(state, reading);
  const next = doubtAfter(reader, reading);
  if (!regained && isFarOff(state, reading) && next.steady < PROBATION) {
    // The dead-man must not miss this run.
    if (next.since !== doubt?.since) state.pinged = undefined;
    state.wrongClock = next;
    return clock + next.lag;
  }
  // The guess was ahead by less than the tick that it assumed, so the time waits for the clock.
  if (doubt && clock < latest && latest - clock < reading.tick) return latest;

  if (doubt) state.wrongClock = next.since === doubt.since ? undefined : { ...doubt, endedAt: clock };
  const to = latest + SMALLEST_STEP;
  if (regained && state.setBack) {
    moveAhead(state, { from: state.setBack.to - regained, to, holdsFrom: 0 }, regained);
    state.setBack.by = undefined;
  } else if (doubt && clock > expected + SMALLEST_STEP) {
    // Nothing tells whether the extra time passed before or after the guessed runs. Where the move cannot be saved,
    // each run would make it anew, and no hold would ever end.
    if (reader.canRemember !== false) moveAhead(state, { from: doubt.firstGuess, to }, clock - expected);
  } else if (clock < latest - SMALLEST_STEP) stepBack(reader, reading);
  return clock;
}

/** The doubt that this reading would begin, or go on with if it is from the same clock. */
function doubtAfter(reader: ClockReader, { clock, latest, expected, doubt }: Reading): WrongClock {
  if (doubt && clock > doubt.until - SMALLEST_STEP && clock < doubt.until + Math.abs(doubt.lag) / 2) {
    const steady = doubt.steady + Math.max(0, Math.min(clock - doubt.until, tickOf(reader)));
    return { ...doubt, until: clock, steady };
  }
  // It is later than any time that was really read, so that the two can be told apart.
  const holds = holdsIn(reader.state).filter(({ since }) => since <= latest + SMALLEST_STEP);
  const guess = holds.reduce((guess, { since }) => Math.max(guess, since + 1), Math.max(expected, latest + 1));
  return { since: clock, until: clock, steady: 0, lag: guess - clock, firstGuess: doubt?.firstGuess ?? guess };
}

function isFarOff(state: State, reading: Reading): boolean {
  const { clock, latest } = reading;
  if (clock > latest) return clock - latest > LONGEST_GAP && state.lastRun !== undefined;
  if (latest - clock <= LARGEST_CORRECTION) return false;
  // Of two clocks, the one that runs went by for longer is right.
  const wasOldBrief = latest - oldClockSince(state, reading) < PROBATION;
  return !(wasOldBrief && state.coverage.some(([first]) => first <= clock + LARGEST_CORRECTION));
}

/** The latest step back, if the clock now leaps ahead by just as much. That step was then the error. */
function regainedStep({ setBack, lastRun }: State, { clock, latest, expected }: Reading): number | undefined {
  if (!setBack?.by || (setBack.by <= LARGEST_CORRECTION && latest - setBack.to > DAY)) return undefined;
  const [leap, leeway] = [clock - latest, 2 * (expected - (lastRun ?? latest))];
  return leap > leeway && leap >= setBack.by - SMALLEST_STEP && leap <= setBack.by + leeway ? setBack.by : undefined;
}

function stepBack(reader: ClockReader, reading: Reading): void {
  const { state } = reader;
  const { clock, latest, expected } = reading;
  // A step that is short beside a tick does not show that a whole tick has passed.
  const by = Math.min(expected - clock, 2 * (latest - clock));
  // A command may have read the old clock before any run did.
  const from = Math.max(oldClockSince(state, reading) - PROBATION, clock + SMALLEST_STEP);
  // The old clock may have gone on for up to a tick after it was last read.
  const setBack = { from: Math.max(latest + tickOf(reader), state.setBack?.from ?? 0), to: clock, by };
  moveBack(state, clock, from, by);
  Object.assign(state, { setBack, pinged: undefined });
  // Nobody is shown when a trigger fired, so that keeps its age whichever clock it is from, and no value waits longer.
  // Where the step cannot be saved, that age would never grow, so the cooldown ends.
  for (const { check, formerCheck } of state.services.values()) {
    const { trigger } = check ?? formerCheck ?? {};
    if (trigger?.firedAt) trigger.firedAt = reader.canRemember === false ? undefined : trigger.firedAt - by;
  }
  // A clock that was days ahead must not use up an `at` that is still to come.
  for (const { check } of by > LARGEST_CORRECTION ? state.services.values() : [])
    if (check?.ranFor && check.ranFor > clock) check.ranFor = undefined;
}

/** The earliest of the times ahead of the clock that are known to have been read from the old one. */
function oldClockSince({ coverage }: State, { clock, latest }: Reading): number {
  const [first = latest] = coverage.find(([, last]) => last > clock + SMALLEST_STEP) ?? [];
  return Math.max(first, clock);
}
