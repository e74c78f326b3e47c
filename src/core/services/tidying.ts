/** When what has grown old is cleared away. */
import { DAY, hasPassed } from "../../time/duration.ts";
import { forgetMaintenance } from "../incidents/ad-hoc-maintenance.ts";
import { HISTORY_SPAN } from "../model/history.ts";
import type { Transaction } from "../model/snapshot.ts";

const CHECK_MEMORY_SPAN = 30 * DAY;

/** Once a day, tidies the state, and returns the time from which the history's age is to be counted. */
export function tidyWhenDue(tx: Transaction): number | undefined {
  const { state, now } = tx;
  if (!tx.canCount || !hasPassed(DAY, state.tidiedAt, now)) return undefined;
  // Age counts from the last tidying, so that a clock that is years ahead for a while erases nothing.
  const asOf = Math.min(state.tidiedAt ?? now, now);
  state.tidiedAt = now;
  forgetMaintenance(tx, asOf);
  forgetGone(tx, asOf);
  return asOf;
}

/** A service that is gone keeps its mute and its counts for as long as its history, and its check's memory for less. */
function forgetGone({ state }: Transaction, asOf: number): void {
  for (const service of state.services.values()) {
    const absence = service.check ? 0 : asOf - (service.unwatchedSince ?? asOf);
    if (absence > CHECK_MEMORY_SPAN) service.formerCheck = undefined;
    if (absence > HISTORY_SPAN) state.services.delete(service.id);
  }
}
