/** A long run sends what it has found so far at growing intervals, so that one outage makes only a few messages. */
import { isUrgent } from "../incidents/holds.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";
import { isReady, plan } from "./plan.ts";

/** Both count from the start of the run. */
interface Progress {
  age: number;
  lastSentAt: number;
}

/** Whether a run with probes under way sends now. Each pause is as long as the run had lasted, and at most a tick. */
export function isTimeToSend(snapshot: Snapshot, run: string, { age, lastSentAt }: Progress): boolean {
  if (age - lastSentAt >= Math.min(lastSentAt, tickOf(snapshot))) return true;
  return plan(snapshot, run).some(
    (one) => isReady(one) && one.notice.kind !== "reminder" && isUrgent(snapshot, one.service),
  );
}
