/** Moves the state's times when the clock is corrected. clock-steps.ts says which, and by how much. */
import { HOUR } from "../../time/duration.ts";
import type { State } from "../model/state.ts";

/** A stored number that is larger is a time. */
const LARGEST_COUNT = 1e11;
/** What a check type remembers, a time that the user named, and what another host said. */
const NO_READINGS = ["stamp", "threshold", "memo", "ranFor", "due", "outdated"];
const NOT_BACK = new Set([...NO_READINGS, "coverage", "wrongClock", "firedAt"]);
/** A step ahead may be a gap in runs after all. So the checks are due, and no new failure waits longer for a cooldown. */
const NOT_AHEAD = new Set([...NO_READINGS, "check", "missedAt", "worsenedAt"]);

type Hold = { since: number; until?: number };

/** The mutes and the one-off maintenance that were given a length. */
export function holdsIn({ services, muteAll, maintenance = [] }: State): Hold[] {
  const mutes = [muteAll, ...[...services.values()].map(({ mute }) => mute)].filter((mute) => mute !== undefined);
  return [...mutes, ...maintenance.filter(({ planned }) => !planned)];
}

/**
 * What happened from `from` to `to` counts as recent, so that no reminder or attempt comes early, and the holds that
 * began since `holdsFrom` keep their length.
 */
export function moveAhead(
  state: State,
  { from, to, holdsFrom = from }: { from: number; to: number; holdsFrom?: number },
  by: number,
): void {
  for (const hold of holdsIn(state)) if (hold.since >= holdsFrom && hold.until && hold.until > to) hold.until += by;
  const isMoved = (time: number): boolean => time >= from && time <= to;
  mapTimes([state.services, state.agents, holdsIn(state)], (time) => (isMoved(time) ? time + by : time), NOT_AHEAD);
}

/** Moves every time from `from` on. Time that the clock will show again is not yet covered by runs. */
export function moveBack(state: State, clock: number, from: number, by: number): void {
  const { coverage, gap } = state;
  const moved = (time: number): number => (time >= from ? time - by : time);
  if (gap && gap.until >= from) state.gap = undefined;
  // The end of an acknowledgement stays before the alerts that have told of it.
  for (const { incident: { ack } = {}, subscriptions } of state.services.values())
    for (const { lastAlert: { at = 0 } = {} } of subscriptions)
      if (ack?.until && ack.until < from && ack.until <= at) ack.until = Math.min(ack.until, moved(at));
  mapTimes(state, moved, NOT_BACK);
  state.coverage = coverage.filter(([first]) => first <= clock).map(([first, last]) => [first, Math.min(last, clock)]);
  const [first = 0] = coverage.at(-1) ?? [];
  const [, reached = 0] = state.coverage.at(-1) ?? [];
  if (first > clock && moved(first) > reached + HOUR) state.coverage.push([moved(first), state.lastRun ?? clock]);
}

/** Each once, though it be in two places. Planned maintenance keeps the times that the user named. */
function mapTimes(value: unknown, map: (time: number) => number, keptKeys: Set<string>, seen = new Set()): void {
  if (typeof value !== "object" || value === null || seen.has(value) || ("planned" in value && value.planned)) return;
  seen.add(value);
  for (const [key, field] of Object.entries(value instanceof Map ? [...value.values()] : value)) {
    if (keptKeys.has(key)) continue;
    if (typeof field !== "number") mapTimes(field, map, keptKeys, seen);
    else if (field >= LARGEST_COUNT && map(field) !== field) Object.assign(value, { [key]: map(field) });
  }
}
