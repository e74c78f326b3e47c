/** What a channel is owed that no plan would find: trouble that is over by then, or that the state has lost. */

import { afterOf } from "../incidents/escalation.ts";
import { holdOn, isToldAfter } from "../incidents/holds.ts";
import { exclusionOf } from "../incidents/routing.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { ServiceRecord } from "../model/record.ts";
import { recordNameOf, type Service } from "../model/service.ts";
import { newId, type Transaction } from "../model/snapshot.ts";
import { unescalated } from "./planned.ts";
import { applyTo, openAlert, subscriptionOf } from "./subscription.ts";

/**
 * A job can fail and recover between two runs. This marks such an incident as owed, so that it is sent as `missed`.
 * PagerDuty and Alertmanager get a trigger, and then its resolve. The holds are those of the time `at` which it failed.
 */
export function oweBetweenTicks(tx: Transaction, service: Service, at = tx.now): void {
  const then = { ...tx, now: at };
  for (const channel of tx.config.channels) {
    const hold = holdOn(then, service, channel);
    if (hold && !isToldAfter(tx, hold, channel)) continue;
    // Whoever has come on duty since hears of it too: the one before may have left.
    owe(afterOf(tx, service, channel) ? then : tx, service, channel);
  }
}

/** Marks the incident as owed despite any hold, on each channel that has no open alert for the service. */
export function oweAtOnce(tx: Transaction, service: Service): void {
  for (const channel of tx.config.channels) {
    if (channel.style === "messages" && !openAlert(subscriptionOf(service, channel.name))) owe(tx, service, channel);
  }
}

function owe(tx: Transaction, service: Service, channel: ChannelConfig): void {
  const { incident } = service;
  const needsTrigger = channel.style !== "messages" || undefined;
  if (incident && !exclusionOf(tx, service, channel) && !unescalated(tx, service, channel))
    applyTo(service, channel.name, { type: "owed", incident, needsTrigger });
}

/** With the state lost, only the records tell what a pager may have open. Each gets a resolve unless it still fails. */
export function queueResolvesAfterStateLoss(
  tx: Transaction,
  recordOf: (name: string) => ServiceRecord | undefined,
): void {
  const pagers = tx.config.channels.filter(({ style }) => style === "pager");
  for (const service of tx.state.services.values()) {
    // The state still has its entry.
    if (service.streak ?? service.ending) continue;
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
