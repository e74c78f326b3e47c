/** What every rule takes: a snapshot to read, or a transaction to change. */
import { DAY, MINUTE } from "../../time/duration.ts";
import type { Config } from "./config.ts";
import type { Journal } from "./history.ts";
import type { State } from "./state.ts";

export interface Snapshot {
  readonly config: Config;
  readonly state: DeepReadonly<State>;
  readonly now: number;
  readonly durability?: Transaction["durability"];
}

export interface Transaction extends Snapshot {
  readonly state: State;
  /** What it adds to the logs. */
  readonly journal: Journal;
  /** Where the state goes when it ends: to its own folder, to a fallback folder, or no further than this run. */
  readonly durability: "saved" | "fallback" | "memory";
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
