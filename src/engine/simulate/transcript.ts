/** What happens in a simulation, as it happens, and in the end which outages nobody was told of. */

import { dutyAt } from "../../core/incidents/rota.ts";
import type { Config } from "../../core/model/config.ts";
import type { Status } from "../../core/model/result.ts";
import type { Run } from "../../core/model/run.ts";
import type { Service } from "../../core/model/service.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { decide } from "../../core/notify/decide.ts";
import { plan } from "../../core/notify/plan.ts";
import type { PlannedNotice } from "../../core/notify/planned.ts";
import { whyNoIncident } from "../../core/report/health.ts";
import type { ClaimedAction } from "../../core/services/fixes.ts";
import type { Message } from "../../output/message.ts";
import { recallNoIncident } from "../../output/no-incident.ts";
import type { SimulatedEvents, Simulation } from "../../output/simulation.ts";
import { describeUnsent, whyPending } from "../../output/waits.ts";
import type { PlannedOutage, Scenario } from "./scenario.ts";

interface Sighting {
  /** The first and the last run that saw the outage. */
  first: number;
  last: number;
  hadIncident?: boolean;
  isTold?: boolean;
  /** The latest reason for which it was not. */
  reason?: string;
}

export class Transcript {
  readonly #scenario: Scenario;
  readonly events: SimulatedEvents = { messages: [], actions: [], calls: [], acks: [], duties: [], held: [] };
  readonly #sightings = new Map<PlannedOutage, Sighting>();
  /** The waits of the last run, so that each is noted only as it begins. */
  #waiting = new Set<string>();

  constructor(scenario: Scenario) {
    this.#scenario = scenario;
  }

  noteSeen(outage: PlannedOutage, now: number): void {
    this.#sightings.set(outage, { first: now, ...this.#sightings.get(outage), last: now });
  }

  noteMessage(channel: string, message: Message): void {
    this.events.messages.push({ channel, message });
    for (const { kind, name, status, count, since, until = message.sentAt } of message.notices) {
      // An all-clear that counts several outages tells of those that had no alert of their own.
      const isSummary = kind === "recovered" && count !== undefined;
      if (kind === "news" || kind === "acknowledged" || (kind === "recovered" && !isSummary)) continue;
      for (const [outage, seen] of this.#sightings) {
        const isCovered = isSummary ? seen.hadIncident : isAsBad(status, outage);
        if (outage.name === name && isCovered && since <= seen.last && until >= seen.first) seen.isTold = true;
      }
    }
  }

  noteAttempt({ name, attempt: { at, number, command } }: ClaimedAction): void {
    this.events.actions.push({ at, name, attempt: number, command });
  }

  noteCall(name: string, run: Run): void {
    const agent = run.kind === "attempt" ? undefined : run.call?.agent;
    if (agent !== undefined) this.events.calls.push({ at: run.at, name, agent });
  }

  noteRun(snapshot: Snapshot): void {
    const { rota } = snapshot.config;
    if (rota && snapshot.now >= (this.events.duties.at(-1)?.until ?? -Infinity)) {
      const { channel, until } = dutyAt(snapshot, rota);
      this.events.duties.push({ at: snapshot.now, channel, until });
    }
    const pending = plan(snapshot).filter(({ silent }) => !silent);
    const waiting = new Set<string>();
    for (const one of pending) {
      const { service, channel, notice, wait } = one;
      // Reminders are left out, since every open incident has one waiting.
      if (notice.kind === "reminder") continue;
      const key = JSON.stringify([service.id, channel, notice.kind, wait?.reason]);
      if (!this.#waiting.has(key) && !waiting.has(key))
        this.events.held.push({
          at: snapshot.now,
          name: service.name,
          channel,
          kind: notice.kind,
          reason: whyPending(snapshot, one),
        });
      waiting.add(key);
    }
    this.#waiting = waiting;

    for (const [outage, seen] of this.#sightings) {
      if (seen.isTold) continue;
      const service = [...snapshot.state.services.values()].find(({ name }) => name === outage.name);
      const incident = service?.incident;
      const isStillOpen = incident && incident.since <= seen.last && isAsBad(incident.status, outage);
      seen.hadIncident ||= isStillOpen;
      if (service && (seen.last === snapshot.now || isStillOpen)) seen.reason = whyUntold(snapshot, service, pending);
    }
  }

  finish(config: Config): Simulation {
    const { from, until, tick, outages } = this.#scenario;
    const untold = outages.flatMap((outage) => {
      const { isTold, reason = whyUnseen(config, outage) } = this.#sightings.get(outage) ?? {};
      const isCovered = outages.some((other) => covers(other, outage) && this.#sightings.get(other)?.isTold);
      return isTold || isCovered ? [] : [{ ...outage, reason }];
    });
    return { ...this.events, from, until, tick, zone: config.zone, outages: outages.length, untold };
  }
}

function covers(outer: PlannedOutage, inner: PlannedOutage): boolean {
  const { name, status, since, until } = outer;
  return name === inner.name && isAsBad(status, inner) && since <= inner.since && until >= inner.until;
}

/** An alert that a service is degraded does not count as an alert about its failure. */
function isAsBad(status: Status, outage: PlannedOutage): boolean {
  return status === "failed" || status === outage.status;
}

function whyUntold(snapshot: Snapshot, service: Service, pending: PlannedNotice[]): string {
  const alert = pending.find((one) => one.service.id === service.id && one.about);
  if (alert) return `its alert for ${alert.channel} was ${whyPending(snapshot, alert)}`;
  if (!service.incident) return recallNoIncident(snapshot, service, whyNoIncident(snapshot, service));
  const reasons = snapshot.config.channels.map((channel) => {
    const reason = decide(snapshot, service, channel).noAlert;
    return describeUnsent(snapshot, { channel: channel.name, reason });
  });
  return reasons.join("; ");
}

function whyUnseen({ checks, jobs }: Config, outage: PlannedOutage): string {
  const check = [...checks.values()].find(({ name }) => name === outage.name);
  if (!check && jobs.get(outage.name)?.schedule === undefined) return "it began and ended between two runs";
  if (!check) return "no run of the job is scheduled in that time";
  if (!check.enabled) return "the check is turned off";
  return `the check was not due in that time${check.activeHours.length > 0 ? ", by its schedule or its active hours" : ""}`;
}
