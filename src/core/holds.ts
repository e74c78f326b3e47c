import { policyOf } from "./rules.ts";
import type { Mute, Scene, Service } from "./state.ts";
import { inWindows, nextEdge } from "./window.ts";

/** Why all of a service's notices must wait. */
export type Hold =
  { reason: "maintenance" | "quiet hours" } | { reason: "mute"; mute: Mute } | { reason: "dependency"; on: Service };

/** The first hold in force, in their order of rank. */
export function holdOn(scene: Scene, service: Service): Hold | undefined {
  const { rules, now } = scene;
  if (inMaintenance(scene, service.id)) return { reason: "maintenance" };
  const mute = muteOn(scene, service);
  if (mute) return { reason: "mute", mute };
  const failed = dependenciesOf(scene, service).find(({ incident }) => incident?.status === "failed");
  if (failed) return { reason: "dependency", on: failed };
  if (!policyOf(rules, service.id).urgent && inWindows(rules.quietHours, now, rules.zone))
    return { reason: "quiet hours" };
  return undefined;
}

/** When a hold will lift, where that is a matter of time. */
export function holdEnd({ rules, now }: Scene, service: Service, hold: Hold): number | undefined {
  if (hold.reason === "dependency") return undefined;
  if (hold.reason === "mute") return hold.mute.until;
  return nextEdge(
    hold.reason === "maintenance" ? policyOf(rules, service.id).maintenance : rules.quietHours,
    now,
    rules.zone,
  );
}

export function inMaintenance({ rules, now }: Scene, id: string): boolean {
  return inWindows(policyOf(rules, id).maintenance, now, rules.zone);
}

/** Of the service's own mute and that of all, the one that lasts longer. */
export function muteOn({ state, now }: Scene, { mute }: Pick<Service, "mute">): Mute | undefined {
  const longer = (mute?.until ?? 0) >= (state.muteAll?.until ?? 0) ? mute : state.muteAll;
  return longer && longer.until > now ? longer : undefined;
}

export function dependenciesOf({ rules, state }: Scene, service: Service): Service[] {
  return policyOf(rules, service.id).dependsOn.flatMap((id) => state.services.get(id) ?? []);
}

/** For each failed dependency, the names of the services in trouble behind it, at any depth. */
export function servicesHeldBy(scene: Scene): Map<string, Set<string>> {
  const held = new Map<string, Set<string>>();
  for (const service of scene.state.services.values()) {
    if (!service.incident) continue;
    const chain = new Set([service]);
    for (const dependent of chain) {
      for (const dependency of dependenciesOf(scene, dependent)) {
        if (dependency.incident?.status !== "failed") continue;
        held.set(dependency.id, (held.get(dependency.id) ?? new Set<string>()).add(service.name));
        chain.add(dependency);
      }
    }
  }
  return held;
}
