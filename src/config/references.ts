/** What can be wrong only between entries: names taken twice, names of nothing, and cycles. */
import type { Policy } from "../core/model/config.ts";
import { type Entry, whereIs } from "./document.ts";
import { addError, type Reader, rejectName } from "./reader.ts";
import { asWritten } from "./spellings.ts";

interface Named {
  id?: string;
  name: string;
  entry: Entry;
}

interface Alerting extends Named {
  policy: Policy;
  target?: string;
}

/** Letter case does not tell names apart, since on some disks it does not tell their records apart. */
export function rejectTwins(reader: Reader, items: Named[]): void {
  const taken = new Map<string, Entry>();
  for (const { name, id = name, entry } of items) {
    for (const word of new Set([name.toLowerCase(), id.toLowerCase()])) {
      const twin = taken.get(word);
      const key = word === name.toLowerCase() ? "name" : "id";
      if (twin) addError(reader, entry, key, `its ${key} is already taken by ${twin.label} at ${whereIs(twin, key)}`);
      else taken.set(word, entry);
    }
  }
}

/** Turns the names in `dependsOn` into ids. */
export function resolveReferences(reader: Reader, services: Alerting[], channels: string[], host: string): void {
  const byName = new Map<string, Alerting>();
  for (const service of services) byName.set(service.name, service).set(service.id ?? service.name, service);
  const targets = ["last", "none", ...channels];
  for (const { entry, policy, target } of services) {
    for (const name of policy.channels ?? [])
      if (!channels.includes(name)) rejectName(reader, entry, asWritten(entry, "channels"), "channel", name, channels);
    if (target !== undefined && !targets.includes(target))
      rejectName(reader, entry, "target", "channel", target, targets);
    policy.dependsOn = policy.dependsOn.flatMap((written) => {
      const name = written.startsWith(`${host}/`) ? written.slice(host.length + 1) : written;
      // Another host's service, which only the hub knows.
      if (/^[^/]+\/[^/]+$/.test(name)) return [name];
      const found = byName.get(name);
      if (!found) rejectName(reader, entry, "depends_on", "check or service", name, byName.keys());
      return found ? [found.id ?? found.name] : [];
    });
  }
  rejectCycles(reader, services, byName);
  for (const { name, id = name, policy } of services.filter(({ policy }) => policy.urgent)) {
    const above = new Set(policy.dependsOn);
    for (const dependency of above) {
      const own = byName.get(dependency)?.policy;
      if (!own) continue;
      own.urgentDependents ??= [];
      own.urgentDependents.push(id);
      // An urgent dependency speaks for itself further up.
      if (!own.urgent) for (const further of own.dependsOn) above.add(further);
    }
  }
}

/** Depth first, with a stack of our own: a chain may be 10,000 long. */
function rejectCycles(reader: Reader, services: Alerting[], byId: Map<string, Alerting>): void {
  const done = new Set<Alerting>();
  for (const root of services.filter(({ policy }) => policy.dependsOn.length > 0)) {
    const path = [{ service: root, left: [...root.policy.dependsOn] }];
    const onPath = new Set([root]);
    for (let top = path.at(-1); top && !done.has(root); top = path.at(-1)) {
      const id = top.left.pop();
      const next = byId.get(id ?? "");
      if (id !== undefined && !next) continue;
      if (!next) {
        done.add(top.service);
        onPath.delete(top.service);
        path.pop();
      } else if (onPath.has(next)) {
        const cycle = path.slice(path.findIndex(({ service }) => service === next)).map(({ service }) => service.name);
        const round = [...cycle, next.name].join(" -> ");
        addError(reader, next.entry, "depends_on", `"depends_on" goes round in a cycle: ${round}`);
      } else if (!done.has(next)) {
        path.push({ service: next, left: [...next.policy.dependsOn] });
        onPath.add(next);
      }
    }
  }
}
