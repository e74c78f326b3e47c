/** Everything that bears on one service, taken from the same rules that a run follows. */

import { groupBy } from "../../text/group.ts";
import { type ActionStatus, actionStatus, isFailing } from "../incidents/actions.ts";
import { type Hold, holdOn } from "../incidents/holds.ts";
import { type Exclusion, exclusionOf } from "../incidents/routing.ts";
import { type Caps, capReached } from "../model/budget.ts";
import { type ChannelConfig, type CheckConfig, type Policy, policyOf } from "../model/config.ts";
import type { Evidence } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { ChannelState } from "../model/state.ts";
import type { Subscription } from "../model/subscription.ts";
import { backOffUnderWay } from "../notify/channels.ts";
import { plan } from "../notify/plan.ts";
import type { PlannedNotice } from "../notify/planned.ts";
import { subscriptionOf } from "../notify/subscription.ts";
import { pollsDue, sourceOf } from "../replies/offers.ts";
import { type DueDecision, decideDue, nextDue } from "../schedule/due.ts";
import { type ActionWait, actionWait } from "../services/actions.ts";
import type { Row } from "../services/classify.ts";
import { type Health, healthOf, type NoIncident, type ServiceStatus, statusOf, whyNoIncident } from "./health.ts";
import { type AgentUsage, usageOf } from "./overview.ts";

export interface Explanation {
  snapshot: Snapshot;
  service: Service;
  policy: Policy;
  /** The stored state could not be read whole, so what it lacks proves nothing. */
  isPartial?: boolean;
  health: Health;
  /** Absent for a check that has yet to run, or is turned off. */
  status?: ServiceStatus;
  /** For a check: what a run that starts now does with it, and when one next probes it. */
  schedule?: { check: CheckConfig; decision: DueDecision; next: number };
  hold?: Hold;
  noIncident?: NoIncident;
  /** Of the latest bad result, while that still counts. */
  evidence?: Evidence;
  action?: ActionExplanation;
  channels: ChannelStatus[];
  agent?: AgentUsage & { capped?: string };
}

export interface ActionExplanation extends ActionStatus {
  isFailing: boolean;
  /** Why it would not run on a failure now. */
  wait?: ActionWait;
}

export interface ChannelStatus {
  channel: ChannelConfig;
  subscription: Subscription;
  planned: PlannedNotice[];
  exclusion?: Exclusion;
  refusal?: ChannelState["refusal"];
  /** The end of its back-off. */
  retryAt?: number;
  /** Set while it is polled for replies. */
  replies?: { failures: number; error?: string };
}

/** What is decided of all services at once. It serves the explanations of many. */
interface Decisions {
  due: Map<CheckConfig, DueDecision>;
  polled: Set<ChannelConfig>;
  planned: Map<string, PlannedNotice[]>;
}

export function decisionsOf(snapshot: Snapshot): Decisions {
  return {
    due: decideDue(snapshot, snapshot.config.checks.values()),
    polled: new Set(pollsDue(snapshot).flatMap(({ channels }) => channels)),
    planned: groupBy(plan(snapshot), ({ service }) => service.id),
  };
}

export function explainService(
  snapshot: Snapshot,
  decisions: Decisions,
  service: Service,
  row?: Row,
  use?: { agent: Caps; maxCallsPerDay?: number },
): Explanation {
  const { config, state } = snapshot;
  const check = config.checks.get(service.id);
  const decision = check && decisions.due.get(check);
  const status = row && statusOf(snapshot, row, service);
  const action = actionStatus(snapshot, service);
  const planned = decisions.planned.get(service.id)?.filter(({ silent }) => !silent) ?? [];
  return {
    snapshot,
    service,
    policy: policyOf(config, service.id),
    health: status?.health ?? healthOf(snapshot, service.id, row, service),
    status,
    schedule: check && decision && { check, decision, next: decision.due ? snapshot.now : nextDue(snapshot, check) },
    noIncident: whyNoIncident(snapshot, service, row),
    hold: holdOn(snapshot, service),
    action: action && { ...action, isFailing: isFailing(service), wait: actionWait(snapshot, service, action) },
    channels: config.channels.map((channel) => ({
      channel,
      subscription: subscriptionOf(service, channel.name),
      planned: planned.filter((plannedNotice) => plannedNotice.channel === channel.name),
      exclusion: exclusionOf(snapshot, service, channel),
      refusal: state.channels.get(channel.name)?.refusal,
      replies: decisions.polled.has(channel) ? { failures: 0, ...sourceOf(snapshot, channel.replySource) } : undefined,
      retryAt: backOffUnderWay(snapshot, channel)?.until,
    })),
    agent: use && {
      ...usageOf(snapshot, use.agent),
      capped: capReached(snapshot, use.agent, service, use.maxCallsPerDay)?.words,
    },
  };
}
