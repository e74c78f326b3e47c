/** Compares the present with what one channel was told of one service. */

import { type Exclusion, exclusionOf } from "../incidents/routing.ts";
import type { ChannelConfig } from "../model/config.ts";
import type { DeliveryStyle } from "../model/notice.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { decideMessages } from "./decide-messages.ts";
import { decideLastResolve, decidePager, decideRepeat } from "./decide-pagers.ts";
import type { Decide, Decided } from "./planned.ts";
import { openAlert, subscriptionOf } from "./subscription.ts";

export interface Decision {
  /** Each is to be sent now, or names its wait. */
  notices: Decided[];
  /** Why the channel does not get an alert that is not among them. */
  noAlert: Exclusion | "superseded";
  /** The same for an all-clear. */
  noAllClear: "not routed" | "no alert" | "recovery_notices" | "superseded";
}

const STYLES: Record<DeliveryStyle, Decide> = { messages: decideMessages, pager: decidePager, repeat: decideRepeat };

/** `status` is that of the alert that is asked about, where that may not be the open incident's. */
export function decide(snapshot: Snapshot, service: Service, channel: ChannelConfig, status?: Status): Decision {
  const { config } = snapshot;
  const subscription = subscriptionOf(service, channel.name);
  const open = openAlert(subscription);
  const exclusion = exclusionOf(snapshot, service, channel);
  const incident = exclusion ? undefined : service.incident;
  // To a channel that hears only of failures, a failure that eases to degraded is over.
  const isOver = !service.incident || (service.incident.status === "degraded" && channel.minStatus === "failed");
  const subject = { service, channel, subscription, incident, ended: isOver ? open : undefined };
  const hasLeft = !config.channels.includes(channel);
  const isUnwanted = subscription.phase === "lapsed" && !config.recoveryNotices;
  const noAllClear = open ? "superseded" : isUnwanted ? "recovery_notices" : "no alert";
  return {
    notices: (hasLeft ? decideLastResolve : STYLES[channel.style])(snapshot, subject),
    noAlert: (status ? exclusionOf(snapshot, service, channel, status) : exclusion) ?? "superseded",
    noAllClear: exclusion === "not routed" ? exclusion : noAllClear,
  };
}
