import { policyOf } from "../core/model/config.ts";
import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { findChecks, findServices, isPattern } from "../engine/store-access/lookup.ts";
import type { StoreSnapshot } from "../engine/store-access/snapshot.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { isGlob } from "../text/patterns.ts";
import { type Invocation, printJson } from "./command.ts";

/** What a command says of one service, in either form. */
interface Said {
  json(): unknown;
  text(): string | Promise<string>;
  /** It makes the exit code 1. */
  hasFailed?: boolean;
}

type Asked = Pick<Invocation<Record<never, never>>, "args" | "paths" | "json">;
type Among = "checks" | "services" | "fixable";

/** For a command that takes one name. Given a glob, it acts on each match, and its JSON is a list. */
export function forEachName(
  asked: Asked,
  among: Among,
  act: (name: string, isOneOfMany: boolean) => Said | Promise<Said>,
): Promise<number> {
  return forAllNames(asked, among, async function* (names, isMany) {
    for (const name of names) yield act(name, isMany);
  });
}

/** The same, for one that acts on all matches in one transaction. */
export async function forAllNames(
  { args: [wanted = ""], paths, json }: Asked,
  among: Among,
  act: (names: string[], isMany: boolean) => Said[] | AsyncIterable<Said>,
): Promise<number> {
  const snapshot = isGlob(wanted) ? takeLenientSnapshot(paths).snapshot : undefined;
  const isMany = snapshot !== undefined && isPattern(snapshot, wanted);
  let code = 0;
  const all: unknown[] = [];
  for await (const said of act(isMany ? matchesOf(snapshot, wanted, among) : [wanted], isMany)) {
    if (said.hasFailed) code = 1;
    const text = json ? "" : await said.text();
    if (json) all.push(said.json());
    if (text) print(text);
  }
  if (json) printJson(isMany ? all : all[0]);
  return code;
}

function matchesOf(snapshot: StoreSnapshot, glob: string, among: Among): string[] {
  const matches = among === "checks" ? findChecks(snapshot.config, [glob]) : findServices(snapshot, [glob]);
  const found = matches.filter(({ id }) => among !== "fixable" || policyOf(snapshot.config, id).action);
  if (found.length === 0) throw new InputError(`nothing that matches ${JSON.stringify(glob)} has an on_fail here`);
  return found.map(({ name }) => name).sort();
}
