/** What the channels may still believe after the state was lost. */
import type { ServiceRecord } from "../model/record.ts";
import { recordNameOf } from "../model/service.ts";
import { newId, type Transaction } from "../model/snapshot.ts";
import { applyTo } from "./subscription.ts";

/** With the state lost, only the records tell what a pager may have open. Each gets a resolve unless it still fails. */
export function queueResolvesAfterStateLoss(
  tx: Transaction,
  recordOf: (name: string) => ServiceRecord | undefined,
): void {
  const pagers = tx.config.channels.filter(({ style }) => style === "pager");
  for (const service of tx.state.services.values()) {
    // The state still has its entry.
    if (service.streak) continue;
    const { status, detail = "", lastRun = tx.now } = recordOf(recordNameOf(service)) ?? {};
    if (status !== "failed" && status !== "degraded") continue;
    const missed = {
      incident: newId(tx),
      status,
      message: detail,
      count: 1,
      since: lastRun,
      until: tx.now,
    } as const;
    for (const { name } of pagers) applyTo(service, name, { type: "forgotten", missed });
  }
}
