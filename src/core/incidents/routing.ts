/** Which channels are to hear of a service's trouble. */
import { type ChannelConfig, policyOf } from "../model/config.ts";
import type { Status } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot } from "../model/snapshot.ts";

export type Exclusion = "not routed" | "about the channel" | "min_status" | "standby";

/** Why the channel is not told of trouble of this status, which by default is that of the open incident. */
export function exclusionOf(
  { config, state }: Snapshot,
  { id, incident }: Service,
  { name, standby, minStatus }: ChannelConfig,
  status: Status | undefined = incident?.status,
): Exclusion | undefined {
  if (policyOf(config, id).channels?.includes(name) === false) return "not routed";
  if (standby && !isHubOutOfReach({ config, state })) return "standby";
  if (incident?.except?.includes(name)) return "about the channel";
  return status === "degraded" && minStatus === "failed" ? "min_status" : undefined;
}

/** A host whose config is gone posts no report either. */
export function isHubOutOfReach({ config, state }: Pick<Snapshot, "config" | "state">): boolean {
  return config.suspended === true || (config.reportsToHub === true && state.unreported !== undefined);
}
