/** What every rule takes: a snapshot to read, or a transaction to change. */
import { DAY, HOUR, MINUTE } from "../../time/duration.ts";
import type { Config } from "./config.ts";
import type { Journal } from "./history.ts";
import type { State } from "./state.ts";

/** Both hold unless the state cannot be saved in its own folder. */
export interface Abilities {
  /** What is saved outlasts a reboot, so something that must not be done twice may be counted and done. */
  readonly canCount: boolean;
  /** The next run will know what this one has seen and sent. */
  readonly canRemember: boolean;
}

export interface Snapshot {
  readonly config: Config;
  readonly state: DeepReadonly<State>;
  readonly now: number;
  readonly canRemember?: boolean;
}

export interface Transaction extends Snapshot, Abilities {
  readonly state: State;
  /** What it adds to the logs. */
  readonly journal: Journal;
  readonly canRemember: boolean;
}

export type DeepReadonly<T> =
  T extends Map<infer Key, infer Value>
    ? ReadonlyMap<Key, DeepReadonly<Value>>
    : T extends object
      ? { readonly [Key in keyof T]: DeepReadonly<T[Key]> }
      : T;

export function newId({ state, now }: Transaction): string {
  return `${state.origin}-${now.toString(36)}-${(++state.sequence).toString(36)}`;
}

const USUAL_TICK = 5 * MINUTE;
export const INTERVALS_KEPT = 5;

/**
 * The time between runs, and so for how long a run's results hold: as the config says, else the median of the latest
 * intervals. While those are few, one of about an hour or less is believed at once, and a longer one is a gap.
 */
export function tickOf({ config, state }: Pick<Snapshot, "config" | "state">): number {
  if (config.tick !== undefined) return config.tick;
  const { intervals = [] } = state;
  const assumed = intervals.findLast((interval) => interval <= HOUR + USUAL_TICK) ?? USUAL_TICK;
  const sorted = Array.from({ length: INTERVALS_KEPT }, (_, index) => intervals[index] ?? assumed).sort(
    (a, b) => a - b,
  );
  return Math.min(Math.max(sorted[INTERVALS_KEPT >> 1] ?? assumed, USUAL_TICK), DAY);
}
