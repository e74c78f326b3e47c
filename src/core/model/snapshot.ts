/** What every rule takes: a snapshot to read, or a transaction to change. */
import { DAY, MINUTE } from "../../time/duration.ts";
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

/** The time between runs: as the config says, else as the last two were. */
export function tickOf({ config, state }: Pick<Snapshot, "config" | "state">): number {
  const gap = (state.lastRun ?? 0) - (state.previousRun ?? state.lastRun ?? 0);
  return config.tick ?? Math.min(Math.max(gap, 5 * MINUTE), DAY);
}
