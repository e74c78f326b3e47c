/** The last text of each config that was valid, unexpanded, for a run to fall back on. */
import { readFileSync } from "node:fs";
import { isTable, parseJson } from "../core/json.ts";
import { fingerprint } from "../core/text.ts";
import { draftPath, privatePath } from "./folder.ts";
import { replaceFile } from "./replace.ts";

export interface Source {
  path: string;
  text: string;
}

const pathOf = (dir: string, config: string): string => privatePath(dir, `config-${fingerprint(config)}.json`);

export function readLastGood(dir: string, config: string): Source[] | undefined {
  const sources = parseJson(readText(dir, config));
  const isSource = (source: unknown): source is Source =>
    isTable(source) && typeof source.path === "string" && typeof source.text === "string";
  return Array.isArray(sources) && sources.every(isSource) ? sources : undefined;
}

export function saveLastGood(dir: string, config: string, sources: Source[]): void {
  const text = JSON.stringify(sources);
  if (text !== readText(dir, config))
    replaceFile(pathOf(dir, config), text, { draft: draftPath(dir), mode: 0o600, sync: true });
}

function readText(dir: string, config: string): string {
  try {
    return readFileSync(pathOf(dir, config), "utf8");
  } catch {
    return "";
  }
}
