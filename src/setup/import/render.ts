/** From a draft to TOML that is valid, with the secrets taken out if it is to be saved. */
import { stringify } from "smol-toml";
import { parseConfig } from "../../config/parse.ts";
import { secretsOfKey } from "../../config/secrets.ts";
import { hasVariable } from "../../config/variables.ts";
import type { Env } from "../../system/command.ts";
import { redactor } from "../../system/redact.ts";
import { InputError } from "../../text/errors.ts";
import { faultsIn, textOfFault } from "../../text/faults.ts";
import { groupBy } from "../../text/group.ts";
import { isTable, mapStrings, type Table } from "../../text/json.ts";
import { cut, oneLine, printable, uniqueName } from "../../text/text.ts";
import { type Block, type Draft, differs, type Left, leave } from "./draft.ts";

const SHELL_KEY = /^(command|on_fail)$/;

function secretsOf({ kind }: Block, key: string, text: string): string[] {
  const content = SHELL_KEY.test(key) ? "shell" : key === "topic" ? "secret" : "payload";
  return secretsOfKey(key, text, content, kind === "channels").filter((part) => part && !hasVariable(part));
}

/** Takes out and lists each block that `validate` would refuse, and hides the secrets in the list. */
export function settle(draft: Draft, env: Env): void {
  const secrets: string[] = [];
  draft.blocks = draft.blocks.filter((block) => {
    const unset = new Set<string>();
    mapStrings(block.table, (text, key) => {
      secrets.push(...secretsOf(block, key, text));
      for (const [, name = ""] of text.matchAll(/(?<!\$)\$\{(\w+)\}/g))
        if (!SHELL_KEY.test(key) && env[name] === undefined) unset.add(name);
      return text;
    });
    try {
      parseConfig("import.toml", [{ path: "import.toml", text: format(block.kind, named(block)) }], env);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      leave(draft, block.from, faultsIn(error).map(textOfFault).join("; "));
      return false;
    }
    if (unset.size > 0) differs(draft, block.from, `it works only once env_file sets ${[...unset].join(", ")}`);
    return true;
  });
  const kept = new Set(draft.blocks);
  const hasChannels = draft.blocks.some(({ kind }) => kind === "channels");
  for (const block of draft.blocks) {
    block.dependsOn = block.dependsOn?.filter((other) => kept.has(other));
    const wanted = block.channels?.length;
    block.channels = hasChannels ? block.channels?.filter((other) => other && kept.has(other)) : undefined;
    if (wanted && block.channels?.length === 0) {
      block.channels = undefined;
      differs(draft, block.from, "its channels are left out, so it alerts all the others");
    }
  }
  const redact = redactor(secrets);
  const clean = (text: string): string => printable(oneLine(redact(text)));
  const entries = draft.left.map((one) => ({ ...one, text: cut(clean(one.text), 160), reason: clean(one.reason) }));
  draft.left = [...new Map(entries.map((one) => [describeLeft(one), one])).values()].sort(
    (a, b) => a.file.localeCompare(b.file) || a.line - b.line,
  );
}

/** Replaces each secret with a variable, and returns the variables. */
export function moveSecrets({ blocks }: Draft, env: Env): Map<string, string> {
  const variables = new Map<string, string>();
  for (const block of blocks) {
    block.table = mapStrings(block.table, (text, key) => {
      const variableFor = (value: string): string => {
        const stem = `${block.name}_${key}`.toUpperCase().replace(/\W+/g, "_").replace(/^\d/, "_$&");
        const isTaken = (name: string): boolean => variables.has(name) || name in env;
        const name = uniqueName(stem, (other) => isTaken(other.replace("-", "_"))).replace("-", "_");
        variables.set(name, value);
        return `\${${name}}`;
      };
      const secrets = secretsOf(block, key, text);
      if (secrets.length === 0) return text;
      if (SHELL_KEY.test(key)) return `eval "${variableFor(text)}"`;
      if (!hasVariable(text)) return variableFor(text);
      return secrets.reduce((rest, part) => (rest.includes(part) ? rest.replace(part, variableFor(part)) : rest), text);
    });
  }
  return variables;
}

export function describeLeft({ file, line, text, reason, carried }: Left): string {
  return `${printable(oneLine(file))}:${line}: ${carried ? "differs" : "left out"}: ${text}: ${reason}`;
}

export function render({ blocks, left, pageTitle }: Draft, tool: string, envFile?: string): string {
  const names = (some?: (Block | undefined)[]): string[] | undefined =>
    some && [...new Set(some.flatMap((block) => block?.name ?? []))];
  const watched = blocks.filter(({ kind }) => kind !== "channels");
  // A number alone is no heading.
  const groups = groupBy(
    watched.filter(({ group }) => group),
    ({ group = "" }) => group.replace(/^\d+$/, "Group $&"),
  );
  const page = {
    file: `${tool}-status.html`,
    title: pageTitle,
    groups: Object.fromEntries([...groups].map(([heading, members]) => [heading, names(members)])),
  };
  const parts = [
    [`Written by "heartbeat import ${tool}".`, ...left.map(describeLeft)].map((line) => `# ${line}\n`).join(""),
    envFile && stringify({ settings: { env_file: envFile } }),
    ...[...blocks.filter(({ kind }) => kind === "channels"), ...watched].map((block) =>
      format(block.kind, { ...named(block), depends_on: names(block.dependsOn), channels: names(block.channels) }),
    ),
    groups.size > 0 && format("pages", page),
  ];
  return parts.flatMap((part) => (part ? `${part.trimEnd()}\n` : [])).join("\n");
}

function named({ name, table }: Block): Table {
  return { name, ...table };
}

function format(kind: string, table: Table): string {
  const isMeantEmpty = (key: string): boolean => key === "channels" || key === "expected_status";
  const isSet = (value: unknown): boolean =>
    value != null && value !== "" && !((isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0);
  return stringify({
    [kind]: [
      Object.fromEntries(Object.entries(table).filter(([key, value]) => isSet(value) || (isMeantEmpty(key) && value))),
    ],
  });
}
