/**
 * heartbeat's time does not leap on one reading of the clock.
 *
 * A clock that is far off is doubted: time goes on from the last run at that clock's pace, and nothing stored is
 * changed. Once a step back is believed, every time that the old clock wrote moves back with it, and so keeps its age.
 */
import { DAY, HOUR, MINUTE, SECOND } from "../../time/duration.ts";
import { localDay } from "../../time/zone.ts";
import { INTERVALS_KEPT, type Snapshot, tickOf } from "../model/snapshot.ts";
import type { State, WrongClock } from "../model/state.ts";

/** Stored times come from our own clock, so they get less leeway than those of other writers. */
const SMALLEST_STEP = 30 * SECOND;
/** A step back of up to this much is an ordinary correction, as by NTP or of a clock that was set to local time. */
const LARGEST_CORRECTION = DAY;
/** A step ahead of up to this much is a gap in runs. */
const LONGEST_GAP = 365 * DAY;
/** A clock that has kept going for so long is taken to be right. */
const PROBATION = HOUR;

/** A stored number that is larger is a time. */
const LARGEST_COUNT = 1e11;
/** What a check type remembers, a time that the user named, and what another host said. */
const NO_READINGS = ["stamp", "threshold", "memo", "ranFor", "due", "outdated"];

type Reader = Pick<Snapshot, "config"> & { state: State };

/** Takes a reading of the clock, and returns the time to go by. */
export function followClock(reader: Reader, clock: number): number {
  const { state } = reader;
  const latest = latestOf(state);
  const now = latest === 0 ? clock : clock + lagOf(reader, clock, latest);
  if (Math.abs(now - latest) > SMALLEST_STEP) state.latestTime = now;
  return now;
}

/** The same for those who only read. Unless a run doubts the clock, they must see how long ago the last one was. */
export function readClock(reader: Reader, clock: number): number {
  const latest = latestOf(reader.state);
  const doubt = doubtAt(reader.state, latest);
  const isDoubted = doubt !== undefined && Math.abs(clock - doubt.until) < Math.max(PROBATION, 2 * tickOf(reader));
  return clock > latest + LONGEST_GAP && !isDoubted ? clock : followClock(reader, clock);
}

function latestOf({ lastRun = 0, latestTime = 0 }: State): number {
  return Math.max(lastRun, latestTime);
}

/** The doubt under which the state was last changed. */
function doubtAt({ wrongClock }: State, latest: number): WrongClock | undefined {
  const isLatest = wrongClock && wrongClock.until + wrongClock.lag >= latest - SMALLEST_STEP;
  return isLatest && !wrongClock.isOver ? wrongClock : undefined;
}

function lagOf(reader: Reader, clock: number, latest: number): number {
  const { state } = reader;
  const [tick, known] = [tickOf(reader), doubtAt(state, latest)];
  const goesOn = known && clock > known.until - SMALLEST_STEP && clock < known.until + Math.abs(known.lag) / 2;
  const next = nextRunTime(reader, latest);
  const doubt = goesOn
    ? { ...known, until: clock, steady: known.steady + Math.max(0, Math.min(clock - known.until, tick)) }
    : { since: clock, until: clock, steady: 0, lag: next - clock, firstGuess: known?.firstGuess ?? next };
  const hasReturned = undoStepBack(reader, clock, latest);
  if (!hasReturned && isFarOff(state, clock, latest) && doubt.steady < PROBATION) {
    // The dead-man must not miss this run.
    if (!goesOn) state.pinged = undefined;
    state.wrongClock = doubt;
    return doubt.lag;
  }
  // The clock is right again, and the time that was guessed for it is a little ahead.
  if (known && clock < latest && latest - clock <= tick) return latest - clock;
  if (known) state.wrongClock = goesOn ? undefined : { ...known, isOver: true };
  if (known && clock > next + SMALLEST_STEP) moveGuesses(reader, known.firstGuess, latest, clock - next);
  if (clock >= latest - SMALLEST_STEP) return 0;

  const by = Math.min(doubt.lag, 2 * (latest - clock));
  // The old clock may have gone on for up to a tick after it was last read.
  state.setBack = { from: Math.max(latest + tick, state.setBack?.from ?? 0), to: clock, by };
  state.pinged = undefined;
  moveBack(state, clock, oldClockSince(state, clock, latest), by);
  return 0;
}

function isFarOff(state: State, clock: number, latest: number): boolean {
  if (clock > latest) return clock - latest > LONGEST_GAP && state.lastRun !== undefined;
  if (latest - clock <= LARGEST_CORRECTION) return false;
  // Of two clocks, the one that runs went by for longer is right.
  const wasOldBrief = latest - oldClockSince(state, clock, latest) < PROBATION;
  return !(wasOldBrief && state.coverage.some(([first]) => first <= clock + LARGEST_CORRECTION));
}

/**
 * How much time has passed is not known. One tick is assumed, so that what is due in every run is due in this one.
 * Until the tick is known it is cron's shortest, so that no duration overstates.
 */
function nextRunTime(reader: Reader, latest: number): number {
  const { lastRun = 0, intervals = [] } = reader.state;
  const longest = intervals.length < INTERVALS_KEPT ? MINUTE : tickOf(reader);
  return Math.max(latest, lastRun + (reader.config.tick ?? Math.min(...intervals, longest)));
}

/**
 * More time has passed than was guessed, and nothing tells whether before or after the doubted runs. What they did
 * counts as recent, so that no notice or attempt is repeated early. The checks are due as after any gap.
 */
function moveGuesses({ config, state }: Reader, from: number, latest: number, by: number): void {
  const isGuess = (time: number): boolean => time >= from && time <= latest + SMALLEST_STEP;
  for (const hold of holdsIn(state)) if (hold.until && hold.until > latest && isGuess(hold.since)) hold.until += by;
  const day = localDay(latest + by, config.zone);
  for (const [id, agent] of state.agents) {
    const calls = agent.recent.filter(({ at }) => isGuess(at)).length;
    if (calls > 0 && agent.day !== day) state.agents.set(id, { ...agent, day, calls });
  }
  const checks = [...state.services.values()].map(({ check }) => check);
  const moved = (time: number): number => (isGuess(time) ? time + by : time);
  mapTimes([state.services, state.agents, holdsIn(state)], moved, new Set(checks));
}

/** Where the clock regains just what it lost, no time has passed for holds and limits. Returns whether it has. */
function undoStepBack(reader: Reader, clock: number, latest: number): boolean {
  const { state } = reader;
  const { to = 0, by } = state.setBack ?? {};
  const [leap, leeway] = [clock - latest, 2 * (nextRunTime(reader, latest) - (state.lastRun ?? latest))];
  if (!state.setBack || by === undefined || leap <= leeway || leap < by - SMALLEST_STEP || leap > by + leeway)
    return false;
  if (by <= LARGEST_CORRECTION && latest - to > DAY) return false;
  state.setBack.by = undefined;
  for (const hold of holdsIn(state)) if (hold.until && hold.until > latest) hold.until += by;
  const attempts = [...state.services.values()].map(({ action }) => action?.attempts);
  mapTimes(attempts, (time) => (time >= to - by && time >= LARGEST_COUNT ? time + by : time), new Set());
  return true;
}

/** The mutes and the one-off maintenance that were given a length. */
function holdsIn({ services, muteAll, maintenance = [] }: State): { since: number; until?: number }[] {
  const mutes = [muteAll, ...[...services.values()].map(({ mute }) => mute)].filter((mute) => mute !== undefined);
  return [...mutes, ...maintenance.filter(({ planned }) => !planned)];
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
