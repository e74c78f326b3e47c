import { formatNear } from "../../time/zone.ts";
import { isOurs } from "../model/config.ts";
import type { Transaction } from "../model/snapshot.ts";
import { addAnswer } from "../notify/news.ts";
import { isAwaited } from "../schedule/due.ts";
import { isOlder } from "../schedule/needed.ts";

/** Tells whoever replied "recheck" what came of it, once the result is in or none can be had. */
export function answerRechecks(tx: Transaction): void {
  for (const service of tx.state.services.values()) {
    const { recheck, check, incident } = service;
    if (!recheck || !isOurs(tx.config, service) || isAwaited(tx, service, recheck.since)) continue;
    service.recheck = undefined;
    const last = check?.last;
    const answer =
      last && !isOlder(service, recheck.since)
        ? `rechecked at ${formatNear(last.at, tx.now, tx.config.zone)}, and ${last.status}: ${last.message}`
        : `cannot be rechecked from here, and is ${incident ? `still ${incident.status}: ${incident.message}` : "ok"}`;
    for (const channel of recheck.channels) addAnswer(tx, service, answer, channel);
  }
}
