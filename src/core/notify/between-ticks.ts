import { afterOf } from "../incidents/escalation.ts";
import { holdOn, isToldAfter } from "../incidents/holds.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { incidentFor, unescalated } from "./planned.ts";
import { applyTo, openAlert, subscriptionOf } from "./subscription.ts";

/**
 * A job can fail and recover between two runs. This marks such an incident as owed, so that it is sent as `missed`.
 * PagerDuty and Alertmanager get a trigger, and then its resolve. The holds are those of the time `at` which it failed.
 */
export function oweBetweenTicks(tx: Transaction, service: Service, at = tx.now): void {
  const then = { ...tx, now: at };
  for (const channel of tx.config.channels) {
    const hold = holdOn(then, service, channel);
    if (hold && !(channel.style === "messages" && isToldAfter(tx, hold))) continue;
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
  const incident = incidentFor(tx, service, channel);
  const needsTrigger = channel.style !== "messages" || undefined;
  if (incident && !unescalated(tx, service, channel))
    applyTo(service, channel.name, { type: "owed", incident, needsTrigger });
}
