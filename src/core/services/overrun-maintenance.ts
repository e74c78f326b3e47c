/** A command under `maintenance` that outlasts its period may hang, and nothing else would say so. */

import { groupBy } from "../../text/group.ts";
import { listSome } from "../../text/text.ts";
import { formatDuration } from "../../time/duration.ts";
import { endOwnedMaintenance } from "../incidents/ad-hoc-maintenance.ts";
import { SELF } from "../model/config.ts";
import type { Transaction } from "../model/snapshot.ts";
import { addNews } from "../notify/news.ts";
import { watch } from "./sync.ts";

/** Follows `endAbandonedMaintenance`, so each owner that is left is alive. */
export function tellOverrunMaintenance(tx: Transaction): void {
  const over = tx.state.maintenance?.filter(({ owner, until = Infinity }) => owner && until <= tx.now) ?? [];
  if (!tx.canCount) return;
  for (const [owner, periods] of groupBy(over, ({ owner = "" }) => owner)) {
    const names = periods.map(({ service: id }) => (id ? (tx.state.services.get(id)?.name ?? id) : "all services"));
    const lasted = formatDuration(Math.max(...periods.map(({ since, until = since }) => until - since)));
    const ended = `the maintenance of ${listSome(names)} ended after ${lasted}`;
    addNews(tx, watch(tx, SELF), `${ended}, but its command is still running. Failures are reported again.`);
    endOwnedMaintenance(tx, owner);
  }
}
