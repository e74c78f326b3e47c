/** What may end a half-typed command line, going by the definitions of the commands. */
import { CHECK_TYPES } from "../checks/index.ts";
import { COMMON_KEYS } from "../config/keys.ts";
import { loadConfig, type Paths } from "../config/load.ts";
import { folderFor } from "../config/sources.ts";
import { checkNamed } from "../engine/store-access/lookup.ts";
import { type Candidate, SHELLS } from "../output/shells.ts";
import { listRecords } from "../store/records.ts";
import { oneLine } from "../text/text.ts";
import { type Command, type Flag, flagName, PATH_FLAGS } from "./command.ts";

type Completions = Candidate[] | "files";

interface TypedLine {
  command?: Command;
  args: string[];
  /** The values of flags, by `--name`. */
  given: Map<string, string>;
  /** The flag whose value comes next. */
  open?: Flag;
}

/** The commands whose argument must be a check, and not a job. */
const FOR_CHECKS = ["run", "check", "get", "update", "toggle", "wake"];

/** `words` are those after "heartbeat". The last is the one being typed, and may be empty. */
export function findCandidates(commands: readonly Command[], words: string[]): Completions {
  const current = words.at(-1) ?? "";
  const before = words.slice(0, -1);
  if (before.includes("--")) return "files";
  const lead = /^--[\w-]+=/.exec(current)?.[0] ?? "";
  const line = readLine(commands, [...before.flatMap(splitFlag), ...(lead ? [lead.slice(0, -1)] : [])]);
  const found = candidatesFor(commands, line, current);
  if (found === "files") return found;
  return found
    .map(({ word, note }) => ({ word: lead + word, note }))
    .filter(({ word }) => word.startsWith(current) && word === oneLine(word));
}

function candidatesFor(commands: readonly Command[], line: TypedLine, current: string): Completions {
  if (line.open) return valuesOf(line.open, line);
  if (current.startsWith("-")) return flagsOf(line.command).map((flag) => ({ word: flagName(flag), note: flag.help }));
  if (line.command) return argumentsOf(line.command, line);
  return line.args.length > 0 ? [] : commands.map(({ name, summary }) => ({ word: name, note: summary }));
}

function readLine(commands: readonly Command[], words: string[]): TypedLine {
  const line: TypedLine = { args: [], given: new Map() };
  for (const word of words) {
    const { open, command, args } = line;
    line.open = undefined;
    if (open) line.given.set(flagName(open), word);
    else if (word.startsWith("-")) line.open = flagsOf(command).find(({ usage }) => usage.startsWith(`${word} <`));
    else if (command || args.length > 0) args.push(word);
    else {
      line.command = commands.find(({ name }) => name === word);
      if (!line.command) args.push(word);
    }
  }
  return line;
}

function splitFlag(word: string): string[] {
  return /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
}

function flagsOf(command: Command | undefined): Flag[] {
  const json = command?.reports ? [{ usage: "--json", help: "print JSON" }] : [];
  const version = command ? [] : [{ usage: "--version", help: "print the version" }];
  const help = { usage: "--help", help: "show the usage" };
  return [...Object.values(command?.flags ?? {}), ...json, ...version, ...PATH_FLAGS, help];
}

function valuesOf({ usage, choices = [] }: Flag, line: TypedLine): Completions {
  if (/<(file|folder|path)>|\.json>/.test(usage)) return "files";
  const [, subject] = /<(name|channel)@/.exec(usage) ?? [];
  if (subject) return periodsOf(subject, line);
  if (!/<key(=value)?>/.test(usage)) return choices.map((word) => ({ word }));
  const check = checkNamed(loadConfig(placeOf(line)).config, line.args[0] ?? "");
  if (usage.endsWith("<key>")) return Object.keys(check?.entry.table ?? {}).map((word) => ({ word }));
  const type = CHECK_TYPES.find(({ type }) => type === line.given.get("--type")) ?? check?.type;
  return Object.keys({ ...type?.keys, ...COMMON_KEYS }).map((key) => ({ word: `${key}=` }));
}

/** The part of NAME@TIME+DURATION that the config knows. */
function periodsOf(subject: string, line: TypedLine): Candidate[] {
  const { checks, jobs, channels } = loadConfig(placeOf(line)).config;
  const named = subject === "channel" ? channels : [...checks.values(), ...jobs.values()];
  return named.map(({ name }) => ({ word: `${name}@` }));
}

function argumentsOf({ name, args = "", wraps }: Command, line: TypedLine): Completions {
  const [, kind, repeats] = /^[<[]([\w-]+)(\.\.\.)?/.exec(args) ?? [];
  if (line.args.length > 0 && !repeats) return wraps ? "files" : [];
  if (kind === "shell") return [...SHELLS.keys()].map((word) => ({ word }));
  const paths = placeOf(line);
  const { checks, jobs, channels } = loadConfig(paths).config;
  if (kind === "channel") return channels.map(({ name, type }) => ({ word: name, note: type.type }));
  if (!/^(names?|service)$/.test(kind ?? "")) return [];

  const ofChecks = [...checks.values()].map(({ name, type }) => ({ word: name, note: type.type }));
  const others = new Set(FOR_CHECKS.includes(name) ? [] : [...jobs.keys(), ...listRecords(paths.dir)]);
  for (const { word } of ofChecks) others.delete(word);
  return [...(kind === "service" ? [] : ofChecks), ...[...others].map((word) => ({ word }))];
}

function placeOf({ given }: TypedLine): Paths {
  return { config: given.get("--config"), dir: folderFor({ config: given.get("--config"), dir: given.get("--dir") }) };
}
