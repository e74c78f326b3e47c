/** `heartbeat import monit|gatus|kuma`: from a draft to TOML that is valid, with the secrets taken out. */
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { loadConfig, type Paths } from "../../config/load.ts";
import { checksAndJobs } from "../../config/model.ts";
import { parseConfig } from "../../config/parse.ts";
import { secretsOfKey } from "../../config/secrets.ts";
import { dropInFolder } from "../../config/sources.ts";
import { escapeVariables, hasVariable, readEnvFile } from "../../config/variables.ts";
import { SELF } from "../../core/model/config.ts";
import type { Env } from "../../system/command.ts";
import { makeFolder } from "../../system/files.ts";
import { redactor } from "../../system/redact.ts";
import { InputError } from "../../text/errors.ts";
import { faultsIn, textOfFault } from "../../text/faults.ts";
import { groupBy } from "../../text/group.ts";
import { isTable, mapStrings, type Table } from "../../text/json.ts";
import { quoteWord } from "../../text/shell.ts";
import { cut, oneLine, printable, uniqueName } from "../../text/text.ts";
import { type Block, type Draft, differs, type Left, leave } from "./draft.ts";

const SHELL_KEY = /^(command|on_fail)$/;
const PROSE_KEY = /^(title|note)$/;

const IMPORTERS = {
  monit: async () => (await import("./monit/monit.ts")).importMonit,
  gatus: async () => (await import("./gatus/gatus.ts")).importGatus,
  kuma: async () => (await import("./kuma/kuma.ts")).importKuma,
};

export type Tool = keyof typeof IMPORTERS;

interface Imported {
  draft: Draft;
  config: string;
  written: string[];
  /** The variables that stand for secrets which were not saved. */
  hidden: string[];
}

export async function importMonitor(paths: Paths, tool: Tool, file: string, write: boolean): Promise<Imported> {
  const { config: present, loadStatus, error } = loadConfig(paths);
  const target = join(dropInFolder(present.path), `${tool}.toml`);
  if (write && error && loadStatus !== "missing") throw error;
  if (write && existsSync(target))
    throw new InputError(`${target} exists, and is not overwritten. To import again, move it away`);

  const taken = write ? [...checksAndJobs(present), ...present.channels].map(({ name }) => name.toLowerCase()) : [];
  const draft: Draft = { blocks: [], left: [], names: new Set([SELF, ...taken]) };
  (await IMPORTERS[tool]())(draft, file);
  // Only Gatus has variables. In the others, a `${…}` is text.
  for (const block of tool === "gatus" ? [] : draft.blocks)
    block.table = mapStrings(block.table, (text, key) =>
      SHELL_KEY.test(key) || PROSE_KEY.test(key) ? text : escapeVariables(text),
    );
  if (draft.blocks.length + draft.left.length === 0) throw new InputError(`${file} has nothing to import from ${tool}`);
  settle(draft, present.env);
  const envFile = present.envFile ?? join(dirname(present.path), "secrets.env");
  const known = { ...present.env, ...readEnvFile(envFile).variables };
  const secrets = moveSecrets(draft, known);
  if (!write || draft.blocks.length === 0) {
    const config = render(draft, tool);
    parseConfig(target, [{ path: target, text: config }], { ...known, ...Object.fromEntries(secrets) });
    return { draft, config, written: [], hidden: [...secrets.keys()] };
  }

  const needsEnvFile = secrets.size > 0 || /\$\{\w+\}/.test(render(draft, tool));
  const config = render(draft, tool, needsEnvFile && !present.envFile ? envFile : undefined);
  const variables = { ...known, ...Object.fromEntries(secrets) };
  parseConfig(present.path, [...present.sources, { path: target, text: config }], process.env, { variables });

  // The config comes last, so that no run sees it without its secrets.
  makeFolder(dirname(target), 0o700);
  const lines = [...secrets].map(([name, value]) => `${name}=${quoteWord(value)}\n`).join("");
  if (needsEnvFile) appendFileSync(envFile, `\n# From ${tool}\n${lines}`, { mode: 0o600 });
  const fresh = { flag: "wx", mode: 0o600 };
  writeFileSync(target, config, fresh);
  if (loadStatus === "missing") writeFileSync(present.path, "# The checks are in heartbeat.d/.\n", fresh);
  return { draft, config, written: needsEnvFile ? [target, envFile] : [target], hidden: [] };
}

const PLAIN_HEADER = /^(accept.*|cache-control|content-type|host|origin|referer|user-agent)$/i;

function secretsOf({ kind, table }: Block, key: string, text: string): string[] {
  // A header of the user's own is most often a key, whatever its name.
  const isOwnHeader = Object.hasOwn(Object(table.headers), key) && !PLAIN_HEADER.test(key) && text.length >= 8;
  const logsIn = key === "send" && /\b(auth|login|pass)\s/i.test(text);
  const content = isOwnHeader || logsIn || key === "topic" ? "secret" : SHELL_KEY.test(key) ? "shell" : "payload";
  return secretsOfKey(key, text, content, kind === "channels").filter((part) => part && !hasVariable(part));
}

/** Takes out and lists each block that `validate` would refuse, and hides the secrets in the list. */
function settle(draft: Draft, env: Env): void {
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
function moveSecrets({ blocks }: Draft, env: Env): Map<string, string> {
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
      // A carriage return would not come back from env_file, so it stays in the config.
      const hide = (value: string): string => value.replace(/(?!(?<=\r)\n)[^\r]+/g, variableFor);
      const secrets = secretsOf(block, key, text);
      if (secrets.length === 0) return text;
      // No variable is filled in there.
      if (PROSE_KEY.test(key)) return redactor(secrets)(text);
      if (SHELL_KEY.test(key)) return `eval "${hide(text)}"`;
      if (!hasVariable(text)) return hide(text);
      return secrets.reduce((rest, part) => rest.replace(part, hide), text);
    });
  }
  return variables;
}

export function describeLeft({ file, line, text, reason, carried }: Left): string {
  return `${printable(oneLine(file))}:${line}: ${carried ? "differs" : "left out"}: ${text}: ${reason}`;
}

function render({ blocks, left, pageTitle }: Draft, tool: string, envFile?: string): string {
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
  const entries = Object.entries(table).filter(([key, value]) => isSet(value) || (isMeantEmpty(key) && value));
  return stringify({ [kind]: [Object.fromEntries(entries)] });
}
