/** `hosts` limits a check, a job or a channel to some of the hosts that share a config. */
import { globMatcher } from "../system/globs.ts";
import type { Entry } from "./document.ts";
import { HOSTS_KEY } from "./keys.ts";
import { addError, type Reader, readKeys } from "./reader.ts";

/** "web1" also means web1.example.org. The names of the other entries are added to `elsewhere`. */
export function forHost(reader: Reader, entries: Entry[], host: string, elsewhere: Set<unknown>): Entry[] {
  const names = [host, host.replace(/\..*/, "")].map((name) => name.toLowerCase());
  return entries.filter((entry) => {
    const { table } = entry;
    if (table.hosts === undefined) return true;
    const { hosts } = readKeys(reader, entry, HOSTS_KEY).values;
    if (hosts?.length === 0) addError(reader, entry, "hosts", '"hosts" must name at least one host');
    const isHere = hosts?.some((pattern) => names.some((name) => globMatcher(pattern.toLowerCase())(name))) ?? true;
    if (!isHere) elsewhere.add(table.name ?? table.type).add(table.id);
    return isHere;
  });
}
