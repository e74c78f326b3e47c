/** `explain --json`. */

import { ackOn } from "../core/incidents/acks.ts";
import { maintenancePeriods } from "../core/incidents/maintenance.ts";
import type { Explanation } from "../core/report/explanation.ts";
import type { Table } from "../text/json.ts";
import { formatUtc } from "../time/zone.ts";
import { ackJson } from "./ack.ts";
import { actionStatusJson } from "./actions.ts";
import { usageJson } from "./cost.ts";
import { renderExplanation } from "./explanation.ts";
import { periodJson } from "./maintenance.ts";
import { waitEnd } from "./waits.ts";

export function explanationJson(explanation: Explanation): Table {
  const { snapshot, action, service, status, schedule, hold, channels, agent } = explanation;
  const { incident } = service;
  return {
    name: service.name,
    health: explanation.health,
    classification: status?.row.class ?? null,
    detail: status?.row.reason ?? "",
    evidence: explanation.evidence ?? null,
    last_run: formatUtc(status?.row.record?.lastRun),
    next_run: formatUtc(
      schedule?.decision.reason === "off" || schedule?.next === Infinity ? undefined : schedule?.next,
    ),
    due: schedule?.decision.due ?? null,
    next_run_reason: schedule?.decision.reason ?? null,
    incident: incident ? { id: incident.id, status: incident.status, since: formatUtc(incident.since) } : null,
    ack: ackJson(ackOn(snapshot, { incident })),
    maintenance: maintenancePeriods(snapshot, service.id).map(periodJson),
    hold: hold ? { reason: hold.reason, until: formatUtc(waitEnd(snapshot, service, hold)) } : null,
    channels: channels.map(({ channel, subscription: { phase, lastAlert }, planned, exclusion, refusal, replies }) => ({
      name: channel.name,
      last_alert: lastAlert
        ? {
            kind: lastAlert.kind,
            status: lastAlert.status,
            at: formatUtc(lastAlert.at),
            over: phase === "cleared" || phase === "lapsed",
          }
        : null,
      pending: planned.map(({ notice, wait }) => ({
        kind: notice.kind,
        held: wait?.reason ?? null,
        until: formatUtc(wait && waitEnd(snapshot, service, wait)),
      })),
      excluded: exclusion ?? null,
      error: refusal?.error ?? null,
      replies: replies && { failed_polls: replies.failures, error: replies.error ?? null },
    })),
    agent: agent ? { ...usageJson(agent), capped: agent.capped } : null,
    on_fail: action
      ? {
          command: action.command,
          ...actionStatusJson(action),
          held: action.isFailing ? (action.wait?.reason ?? null) : null,
        }
      : null,
    note: explanation.policy.note ?? null,
    text: renderExplanation(explanation),
  };
}
