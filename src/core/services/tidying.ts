/** When what has grown old is cleared away. */
import { DAY, hasPassed } from "../../time/duration.ts";
import { forgetMaintenance } from "../incidents/ad-hoc-maintenance.ts";
import type { Transaction } from "../model/snapshot.ts";

/** Once a day, tidies the state, and returns the time from which the history's age is to be counted. */
export function tidyWhenDue(tx: Transaction): number | undefined {
  const { state, now } = tx;
  if (tx.durability !== "saved" || !hasPassed(DAY, state.tidiedAt, now)) return undefined;
  // Age counts from the last tidying, so that a clock that is years ahead for a while erases nothing.
  const asOf = Math.min(state.tidiedAt ?? now, now);
  state.tidiedAt = now;
  forgetMaintenance(tx, asOf);
  return asOf;
}
