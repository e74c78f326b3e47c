/** The last text of each config that was valid, unexpanded, for a run to fall back on. */
import { dirname } from "node:path";
import * as v from "valibot";
import { otherOwnerOf } from "../system/owner.ts";
import { parseJson, toJson } from "../text/json.ts";
import { fingerprint } from "../text/text.ts";
import { privatePath, readOptional, writePrivate } from "./folder.ts";

const Source = v.object({ path: v.string(), text: v.string() });
export type Source = v.InferOutput<typeof Source>;

const fileOf = (config: string): string => `config-${fingerprint(config)}.json`;

export function readLastGood(dir: string, config: string): Source[] | undefined {
  if (!mayKeep(dir, config)) return undefined;
  const sources = parseJson(readOptional(dir, fileOf(config)));
  return v.is(v.array(Source), sources) ? sources : undefined;
}

export function saveLastGood(dir: string, config: string, sources: Source[]): void {
  if (mayKeep(dir, config)) writePrivate(dir, fileOf(config), toJson(sources), { sync: true });
}

/** A copy of root's config in a user's folder would show the user its secrets, and let the user choose root's commands. */
function mayKeep(dir: string, config: string): boolean {
  const user = otherOwnerOf(privatePath(dir));
  return !user || user.uid === otherOwnerOf(dirname(config))?.uid;
}
