/** The last text of each config that was valid, unexpanded, for a run to fall back on. */
import { dirname } from "node:path";
import { otherOwnerOf } from "../system/owner.ts";
import { isTable, parseJson, toJson } from "../text/json.ts";
import { fingerprint } from "../text/text.ts";
import { privatePath, readPrivate, writePrivate } from "./folder.ts";

export interface Source {
  path: string;
  text: string;
}

const fileOf = (config: string): string => `config-${fingerprint(config)}.json`;

export function readLastGood(dir: string, config: string): Source[] | undefined {
  if (!mayKeep(dir, config)) return undefined;
  const sources = parseJson(readText(dir, config));
  const isSource = (source: unknown): source is Source =>
    isTable(source) && typeof source.path === "string" && typeof source.text === "string";
  return Array.isArray(sources) && sources.every(isSource) ? sources : undefined;
}

export function saveLastGood(dir: string, config: string, sources: Source[]): void {
  if (mayKeep(dir, config)) writePrivate(dir, fileOf(config), toJson(sources), { sync: true });
}

/** A copy of root's config in a user's folder would show the user its secrets, and let the user choose root's commands. */
function mayKeep(dir: string, config: string): boolean {
  const user = otherOwnerOf(privatePath(dir));
  return !user || user.uid === otherOwnerOf(dirname(config))?.uid;
}

function readText(dir: string, config: string): string {
  try {
    return readPrivate(dir, fileOf(config)) ?? "";
  } catch {
    return "";
  }
}
