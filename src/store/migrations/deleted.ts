/** Releases 1 and 2 dropped a deleted check from the state, and noted its id by name, so that its history can be found. */
import * as v from "valibot";
import { parseJson } from "../../text/json.ts";
import { readPrivate } from "../folder.ts";

const Deleted = v.object({ id: v.string(), name: v.string() });

/** The oldest first. */
export function readOldDeleted(dir: string): v.InferOutput<typeof Deleted>[] {
  const all = parseJson(readPrivate(dir, "deleted.json") ?? "");
  return Array.isArray(all) ? all.filter((item) => v.is(Deleted, item)) : [];
}
