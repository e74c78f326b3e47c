import { takeLenientSnapshot } from "../engine/report/lenient-snapshot.ts";
import { findChecks, findServices, isPattern } from "../engine/store-access/lookup.ts";
import { print } from "../system/terminal.ts";
import { isGlob } from "../text/patterns.ts";
import { type Invocation, printJson } from "./command.ts";

/** What a command says of one service, in either form. */
interface Said {
  json(): unknown;
  text(): string | Promise<string>;
}

/** For a command that takes one name. Given a glob, it acts on each match, and its JSON is a list. */
export async function forEachName(
  { args: [wanted = ""], paths, json }: Pick<Invocation<Record<never, never>>, "args" | "paths" | "json">,
  among: "checks" | "services",
  act: (name: string, isOneOfMany: boolean) => Said,
): Promise<number> {
  const snapshot = isGlob(wanted) ? takeLenientSnapshot(paths).snapshot : undefined;
  if (!snapshot || !isPattern(snapshot, wanted)) {
    const said = act(wanted, false);
    if (json) printJson(said.json());
    else print(await said.text());
    return 0;
  }
  const found = among === "checks" ? findChecks(snapshot.config, [wanted]) : findServices(snapshot, [wanted]);
  const all: unknown[] = [];
  for (const { name } of found.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const said = act(name, true);
    const text = json ? "" : await said.text();
    if (json) all.push(said.json());
    if (text) print(text);
  }
  if (json) printJson(all);
  return 0;
}
