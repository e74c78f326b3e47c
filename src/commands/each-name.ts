import { policyOf } from "../core/model/config.ts";
import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { findChecks, findServices, isPattern } from "../engine/store-access/lookup.ts";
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

/** For a command that takes one name. Given a glob, it acts on each match, and its JSON is a list. */
export async function forEachName(
  { args: [wanted = ""], paths, json }: Pick<Invocation<Record<never, never>>, "args" | "paths" | "json">,
  among: "checks" | "services" | "fixable",
  act: (name: string, isOneOfMany: boolean) => Said | Promise<Said>,
): Promise<number> {
  const snapshot = isGlob(wanted) ? takeLenientSnapshot(paths).snapshot : undefined;
  if (!snapshot || !isPattern(snapshot, wanted)) {
    const said = await act(wanted, false);
    if (json) printJson(said.json());
    else print(await said.text());
    return said.hasFailed ? 1 : 0;
  }
  const matches = among === "checks" ? findChecks(snapshot.config, [wanted]) : findServices(snapshot, [wanted]);
  const found = matches.filter(({ id }) => among !== "fixable" || policyOf(snapshot.config, id).action);
  if (found.length === 0) throw new InputError(`nothing that matches ${JSON.stringify(wanted)} has an on_fail here`);
  let code = 0;
  const all: unknown[] = [];
  for (const { name } of found.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const said = await act(name, true);
    if (said.hasFailed) code = 1;
    const text = json ? "" : await said.text();
    if (json) all.push(said.json());
    if (text) print(text);
  }
  if (json) printJson(all);
  return code;
}
