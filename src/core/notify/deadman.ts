/** When `deadman_url` is pinged. */
import { SECOND } from "../../time/duration.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { State } from "../model/state.ts";
import { RUNS_UNTIL_DEAD } from "./channels.ts";

/** Why pings fail, once that has lasted as long as a channel may refuse. */
export function deadmanFault({ unpinged }: Pick<State, "unpinged">): string | undefined {
  return unpinged && unpinged.runs >= RUNS_UNTIL_DEAD ? unpinged.error : undefined;
}

/** Healthchecks drops what passes five pings a minute. */
const SHORTEST_GAP = 15 * SECOND;

/** A change between ok and failed is pinged at once. So is anything after the clock was set back. */
export function isPingDue(pinged: State["pinged"], ok: boolean, { state, now }: Snapshot): boolean {
  if (pinged?.ok !== ok || Math.abs(now - pinged.at) >= SHORTEST_GAP) return true;
  // Under a doubted clock the time of a ping is a guess, so it does not show that the ping was recent.
  const { wrongClock } = state;
  return wrongClock !== undefined && Math.abs(wrongClock.until + wrongClock.lag - pinged.at) < SHORTEST_GAP;
}
