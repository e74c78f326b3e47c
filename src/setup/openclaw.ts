/** Reads the heartbeat block of an OpenClaw or clawdbot config. The file is full of tokens: no message quotes a value. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { DEFAULT_AGENT } from "../config/agents.ts";
import { COMMON_KEYS, SETTINGS_KEYS } from "../config/keys.ts";
import { describeFileError, readTextSync, resolvePath } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import { ConfigError } from "../text/faults.ts";
import { isTable, type Table } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { cut, oneLine } from "../text/text.ts";
import type { CheckIn } from "./starter.ts";

export interface Imported {
  checkIns: CheckIn[];
  timezone?: string;
  /** Set if it had a Telegram bot. A chat's number is no secret. */
  telegram?: { chat?: string };
  /** Where the blocks were; none, if the file leaves the heartbeat to its defaults. */
  blocks: string[];
  /** The settings that were not carried over, each with the reason. */
  dropped: string[];
}

/** A value, and the dotted path at which it stands. */
interface Setting {
  at: string;
  value: unknown;
}

interface Translation {
  file: string;
  userZone: Setting;
  timezone?: string;
  dropped: Set<string>;
}

export async function readOpenClaw(file: string): Promise<Imported> {
  const root = { at: "", value: await readJson5(file) };
  const agents = child(root, "agents");
  const defaults = child(agents, "defaults");
  const legacy = child(root, "agent");
  const shared = [root, legacy, defaults].map((parent) => child(parent, "heartbeat")).filter(isSet);
  const listed = [...children(child(agents, "list")), ...children(child(agents, "entries"))];
  const main = listed.find(([, agent]) => child(agent, "default").value === true) ?? listed[0];
  // Once any agent has a block of its own, only such agents have a heartbeat.
  const own = listed.filter(([, agent]) => isSet(child(agent, "heartbeat")));
  const blocks = [...shared, ...own.map(([, agent]) => child(agent, "heartbeat"))];
  const reading: Translation = { file, userZone: child(defaults, "userTimezone"), dropped: new Set() };

  const odd = blocks.find(({ value }) => !isTable(value));
  if (odd) throw new InputError(`${file}: ${odd.at} must be an object, such as { every: "30m" }`);
  for (const { at } of [root, agents, defaults].map((parent) => child(parent, "$include")).filter(isSet))
    reading.dropped.add(`${at}: included files are not read`);

  const checkIns = (own.length > 0 ? own : [main]).map((entry): CheckIn => {
    const [key, agent] = entry ?? ["main", { at: "", value: undefined }];
    const id = `${child(agent, "id").value ?? key}`.toLowerCase().replace(/[^\w-]+/g, "-");
    const settings = new Map([...shared, child(agent, "heartbeat")].flatMap(children));
    const [ownFolder, sharedFolder, legacyFolder] = [agent, defaults, legacy].map((parent) => {
      const { value } = child(parent, "workspace");
      return typeof value === "string" && value.trim() !== "" ? folderAt(value, file) : undefined;
    });
    const folders = ownFolder ? [ownFolder] : workspaces(file, sharedFolder ?? legacyFolder, entry === main ? "" : id);
    const folder = folders.find((path) => existsSync(join(path, "HEARTBEAT.md"))) ?? (folders[0] as string);
    const isKnown = ownFolder !== undefined || folder === (sharedFolder ?? legacyFolder) || existsSync(folder);
    const model = primaryModel([agent, defaults, legacy], reading);
    const present = (...names: string[]): string[] | undefined => {
      const found = names.filter((name) => existsSync(join(folder, name)));
      return found.length > 0 ? found : undefined;
    };
    const instructions = present("SOUL.md", "USER.md", "AGENTS.md");
    return {
      name: own.length > 1 ? `check-in-${id}` : "check-in",
      checklist: join(folder, "HEARTBEAT.md"),
      agent: {
        id: own.length > 1 ? id : DEFAULT_AGENT,
        keys: { model, workspace: isKnown ? folder : undefined, instructions },
      },
      // The agent wrote its memory from what it read, strangers' text included, so that is only data.
      keys: { ...translate(settings, reading), include: present("MEMORY.md") },
    };
  });
  const telegram = findTelegram(root, blocks);
  return {
    checkIns,
    timezone: reading.timezone,
    telegram,
    blocks: blocks.map(({ at }) => at),
    dropped: [...reading.dropped],
  };
}

async function readJson5(file: string): Promise<Table> {
  const { default: JSON5 } = await import("json5");
  let value: unknown;
  try {
    value = JSON5.parse(readTextSync(file, LIMITS.config));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw new InputError(`cannot read ${file}: ${describeFileError(error)}`);
    const { lineNumber: line, columnNumber } = error as SyntaxError & { lineNumber: number; columnNumber: number };
    // json5 has no code for this.
    const fault = error.message.includes("end of input") ? "it ends too early" : `see column ${columnNumber}`;
    throw new ConfigError([{ at: { path: file, line }, text: `not valid JSON5: ${fault}` }]);
  }
  if (isTable(value)) return value;
  throw new InputError(`${file} is no OpenClaw config, which is one object in braces`);
}

function folderAt(written: string, file: string): string {
  return resolvePath(written.trim().replace(/^\$(HOME|\{HOME\})(?=\/|$)/, "~"), dirname(file));
}

/** Where an agent that names no workspace has it, in one version or another. The default agent has no `id` here. */
function workspaces(file: string, shared: string | undefined, id: string): string[] {
  if (shared && id === "") return [shared];
  const suffix = id && `-${id}`;
  const usual = [dirname(file), join(homedir(), ".openclaw")].map((state) => join(state, `workspace${suffix}`));
  const old = join(homedir(), `clawd${suffix}`);
  // A copy of the config may lie anywhere, and then has no workspace beside it.
  if (!basename(dirname(file)).startsWith(".") && !existsSync(usual[0] as string)) usual.reverse();
  return [
    ...(shared ? [join(shared, id)] : []),
    ...(/^(clawd|molt)bot/.test(basename(file)) ? [old, ...usual] : [...usual, old]),
  ];
}

/** The agent's model, which is a name or `{ primary, fallbacks }`. The nearest of `parents` that has one counts. */
function primaryModel(parents: Setting[], reading: Translation): string | undefined {
  const models = parents.map((parent) => child(parent, "model"));
  for (const { at } of models.map((model) => child(model, "fallbacks")).filter(isSet))
    reading.dropped.add(`${at}: add an [agents] entry for each, and list them in the check's "agent"`);
  const primary = models.map((model) => (isTable(model.value) ? child(model, "primary") : model)).find(isSet);
  return primary && claudeModel(primary, reading);
}

function claudeModel({ at, value }: Setting, { dropped }: Translation): string | undefined {
  const model = /^(?:anthropic\/|claude-cli\/)?((?:claude-|opus|sonnet|haiku)[\w.-]*)$/i.exec(`${value}`.trim())?.[1];
  if (!model) dropped.add(`${at}: the agent is the Claude CLI; for another model give it type = "openai"`);
  return model;
}

function findTelegram(root: Setting, blocks: Setting[]): Imported["telegram"] {
  const bot = [child(root, "channels"), root].map((parent) => child(parent, "telegram")).find(isSet);
  if (!bot || child(bot, "enabled").value === false) return undefined;
  const recipients = blocks.filter((block) => child(block, "target").value === "telegram");
  const chats = recipients.map((block) => `${child(block, "to").value}`);
  return { chat: chats.find((chat) => /^-?\d+$/.test(chat)) };
}

function translate(settings: Map<string, Setting>, reading: Translation): Table {
  const keys: Table = { every: "30m" };
  const carry = (key: keyof typeof COMMON_KEYS, setting: Setting, value = setting.value): void => {
    keys[key] = checked(COMMON_KEYS[key], { ...setting, value }, reading);
  };
  for (const [name, setting] of settings) {
    const { at, value } = setting;
    const drop = (why: string): unknown => reading.dropped.add(`${at}: ${why}`);
    const word = typeof value === "string" || typeof value === "number" ? `${value}`.trim() : undefined;
    if (word === "") continue;
    if (name === "every") carry("every", setting, word && /^[\d.]+$/.test(word) ? `${word}m` : (word ?? value));
    else if (name === "prompt" || name === "enabled") carry(name, setting);
    else if (name === "ackMaxChars") carry("ack_max_chars", setting);
    else if (name === "target") {
      if (word === "last" || word === "none") carry("target", setting, word);
      else drop("chat accounts stay with OpenClaw; add a [[channels]] entry");
    } else if (name === "to") drop("a recipient belongs in a [[channels]] entry");
    else if (name === "model") {
      const model = claudeModel(setting, reading);
      if (model) carry("model", setting, model);
    } else if (name === "activeHours") {
      const [start, end] = [child(setting, "start").value, child(setting, "end").value];
      if (start && start === end)
        throw new InputError(`${reading.file}: ${at} must not start and end at the same time`);
      if (start && end) carry("active_hours", setting, `${start}-${end}`);
      else drop("it needs both a start and an end");
    } else drop("heartbeat has no such setting");
  }
  takeZone(child(settings.get("activeHours") ?? { at: "", value: undefined }, "timezone"), reading);
  return keys;
}

/** OpenClaw has a zone for each window, and heartbeat one for all. */
function takeZone(own: Setting, reading: Translation): void {
  const zone = !own.value || own.value === "user" ? reading.userZone : own;
  if (!zone.value || zone.value === "local") return;
  const name = `${checked(SETTINGS_KEYS.timezone, zone, reading)}`;
  reading.timezone ??= name;
  if (reading.timezone !== name) reading.dropped.add(`${zone.at}: a config has one zone, here ${reading.timezone}`);
}

function checked(schema: v.GenericSchema, { at, value }: Setting, { file }: Translation): unknown {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return value;
  throw new InputError(`${file}: ${at} ${parsed.issues[0].message}`);
}

function child({ at, value }: Setting, key: string): Setting {
  const name = cut(oneLine(key), 40);
  if (Array.isArray(value)) return { at: `${at}[${name}]`, value: value[Number(key)] };
  return { at: at ? `${at}.${name}` : name, value: isTable(value) ? value[key] : undefined };
}

function children(parent: Setting): [key: string, Setting][] {
  const keys = typeof parent.value === "object" ? Object.keys(parent.value ?? {}) : [];
  return keys.map((key): [string, Setting] => [key, child(parent, key)]).filter(([, setting]) => isSet(setting));
}

function isSet({ value }: Setting): boolean {
  return value !== undefined && value !== null;
}
