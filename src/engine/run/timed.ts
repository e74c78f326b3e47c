/** What is due at a set time arrives: as the agent's reply, or else as it was written, with the reason. */

import type { Check } from "../../config/model.ts";
import { muteOn } from "../../core/incidents/mutes.ts";
import type { Result } from "../../core/model/result.ts";
import type { OwedCall, Service } from "../../core/model/service.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { newsTakers, together, unreadNews } from "../../core/notify/news.ts";
import { hasHadLastTry, pendingCall } from "../../core/schedule/retries.ts";
import { type ClaimedCheck, noteResult } from "../../core/services/claims.ts";
import { nextScheduled } from "../../time/cron.ts";
import { cleanNews, excerpter } from "../store-access/clean.ts";
import type { StoreTransaction } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { failureOfCall } from "./call-agent.ts";
import type { Outcome } from "./run-check.ts";

/** For a check-in. A checklist whose next turn comes within the grace loses nothing by waiting for that. */
export function owedByCheckIn({ config, now }: StoreSnapshot, claimed: ClaimedCheck<Check>): OwedCall | undefined {
  const { timedFor: due, check } = claimed;
  const { grace, schedule, agent } = check;
  if (due === undefined || grace === undefined) return undefined;
  if (agent?.prompt !== undefined) return { due, news: cleanNews(config, agent.prompt) };
  const comesAgain = schedule !== undefined && nextScheduled(schedule, now, config.zone) <= now + grace;
  return comesAgain ? undefined : { due, news: "It is time to go through the checklist." };
}

/** For any other check. What an earlier probe found, and no agent has judged yet, goes with what this one found. */
export function withOwedNews(snapshot: Snapshot, outcome: Outcome): Outcome {
  const { claimed, result, fired } = outcome;
  const { check, reason, timedFor } = claimed;
  const pending = fired || reason === "retry" ? pendingCall(snapshot, check) : undefined;
  if (!pending) {
    const due = timedFor ?? (result.outdated && claimed.at);
    const { news, outdated, aside } = result;
    return fired && news && due !== undefined && check.grace !== undefined
      ? { ...outcome, owed: { due, news, outdated, aside } }
      : outcome;
  }
  const isReplaced = fired && check.trigger === "always" && !outcome.isFresh;
  const news = together(isReplaced ? undefined : pending.news, result.news);
  const events = [pending.outdated, result.outdated].filter((one) => one !== undefined);
  const outdated =
    events.length === 0
      ? undefined
      : { at: Math.min(...events.map(({ at }) => at)), news: together(...events.map(({ news }) => news)) };
  return {
    ...outcome,
    fired: true,
    isUnchanged: false,
    owed: { due: pending.due, news, outdated, aside: together(pending.aside, result.aside) || undefined },
    result: { ...result, news, outdated },
  };
}

/** Ends the pending call or keeps it for another try, and returns the result with what is to be told now. */
export function settleOwed(tx: StoreTransaction, service: Service, { claimed, result, call, owed }: Outcome): Result {
  const own = service.check;
  if (!own) return result;
  if (!owed) {
    if (claimed.check.isLimited || claimed.reason === "retry") own.pending = undefined;
    return result;
  }
  const { check } = claimed;
  const why = call && failureOfCall(call.answer);
  const pending = pendingCall(tx, check);
  const hasFailed = call !== undefined && "text" in call.answer && why !== undefined;
  if (hasFailed && pending && !hasHadLastTry(pending)) return { ...result, news: undefined };
  // An event does not wait for a mute to end. Its plain reminder is held instead.
  if (why !== undefined && !owed.outdated && muteOn(tx, service)) {
    own.pending = { ...owed, tries: 0, at: tx.now };
    return { ...result, news: undefined };
  }
  Object.assign(own, { pending: undefined, backoff: undefined });
  const isReminder =
    owed.outdated !== undefined || (check.at !== undefined && check.isLimited && !!check.agent?.prompt);
  // A reminder has no later result that could end its incident.
  if (
    check.isLimited &&
    check.at !== undefined &&
    service.incident &&
    newsTakers(tx.config, check.id, check.target).length > 0
  )
    noteResult(tx, service, own, { status: "ok", message: "it has been sent" }, claimed.at, 0, { decisive: true });
  const reply = result.news ?? (isReminder ? owed.news : undefined);
  const news = why === undefined ? reply : unreadNews(excerpter(tx.config)(why), owed.news);
  return { ...result, news, isTimed: true, due: owed.outdated ? undefined : owed.due };
}
