/** The checks that are not stored under their own id or name, so that they find their history if the state is lost. */
import * as v from "valibot";
import { Alias } from "../core/model/service.ts";
import { parseJson } from "../text/json.ts";
import { readOptional, writePrivate } from "./folder.ts";

const FILE = "aliases.json";

/** The state has the same, so a file that cannot be read must not stop a run. */
export function readAliases(dir: string): Alias[] {
  const aliases = parseJson(readOptional(dir, FILE) || "[]");
  return v.is(v.array(Alias), aliases) ? aliases : [];
}

/** Only under the lock. */
export function writeAliases(dir: string, aliases: Alias[]): void {
  writePrivate(dir, FILE, JSON.stringify(aliases), { sync: true });
}
