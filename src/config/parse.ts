import { DEFAULT_CHANNEL } from "../channels/index.ts";
import type { Source } from "../store/last-good.ts";
import type { Env } from "../system/command.ts";
import { type Redact, redactor } from "../system/redact.ts";
import { InputError } from "../text/errors.ts";
import { ConfigError, type Fault, placeOfFault, rewordFault } from "../text/faults.ts";
import { type Table, toJson } from "../text/json.ts";
import { MAX_CHECKS } from "../text/limits.ts";
import { fingerprint } from "../text/text.ts";
import { DEFAULT_AGENT, readAgent, resolveContexts } from "./agents.ts";
import { readChannel, readRota } from "./channels.ts";
import { readCheck, readJob, rejectTwoCadences, type Surroundings } from "./checks.ts";
import { type Entry, readDocuments, whereIs } from "./document.ts";
import { countChecks, expandForEach, forHost } from "./for-each.ts";
import { COMMON_KEYS } from "./keys.ts";
import type { Check, FullConfig } from "./model.ts";
import { readPages } from "./pages.ts";
import { addError, mergeEntries, type Reader, readTable } from "./reader.ts";
import { rejectTwins, resolveReferences } from "./references.ts";
import { readSettings } from "./settings.ts";
import { impliedPages, liftConfig } from "./spellings.ts";

interface ParseOptions extends Pick<Reader, "ifUnset"> {
  /** Read it as this host would. */
  host?: string;
  /** In place of those of `env_file`. */
  variables?: Env;
  /** An earlier release may have stored this copy, with a page that has no `groups`. That page must not stop the checks. */
  isLastGood?: boolean;
}

/** Validates a config's files as one. Throws a `ConfigError` that has every fault. */
export function parseConfig(path: string, sources: Source[], env: Env, options: ParseOptions = {}): FullConfig {
  const { variables, ifUnset } = options;
  const reader: Reader = { env, ifUnset, errors: [], problems: [], unread: new Set(), faults: new Set(), secrets: [] };
  let hide: Redact | undefined;
  const redact: Redact = (text) => {
    if (text === "") return text;
    hide ??= redactor(reader.secrets.flatMap((find) => find()));
    return hide(text);
  };
  const document = readDocuments(sources, reader.errors);
  const blocks = document.checks.map((entry) => liftConfig(entry, reader.errors));
  const lists = [...blocks, ...document.services.filter(({ table }) => table.for_each)];
  const count = lists.reduce((sum, block) => sum + countChecks(block), 0);
  if (count > MAX_CHECKS)
    throw new InputError(`${path}: ${count} checks are over the limit of ${MAX_CHECKS} checks for a config`);
  const source = { path, text: "" };
  const implied = (table: Table, label: string): Entry => ({ table, label, source, at: () => ({ path }) });

  const settingsEntry = mergeEntries(reader, document.settings) ?? implied({}, "settings");
  const settings = readSettings(reader, settingsEntry, path, variables);
  settings.host = options.host ?? settings.host;
  const here = (entries: Entry[]): Entry[] => forHost(reader, entries, settings.host);

  const defaults = document.defaults.map((entry) => {
    rejectTwoCadences(reader, entry);
    return { file: entry.source.path, table: entry.table, values: readTable(reader, entry, COMMON_KEYS).values };
  });

  const agentEntries = new Map([[DEFAULT_AGENT, implied({}, "agent")], ...document.agents]);
  for (const [id, entry] of document.agents) {
    const last = agentEntries.get(id);
    if (last && last !== entry) addError(reader, entry, undefined, `it is defined again at ${whereIs(last)}`);
  }
  const agents = new Map([...agentEntries].map(([id, entry]) => [id, readAgent(reader, id, entry, settings)]));

  const ownChannels = here(document.channels);
  const channelEntries = ownChannels.length > 0 ? ownChannels : [implied({ type: DEFAULT_CHANNEL }, "channel")];
  const channels = channelEntries.flatMap((entry) => readChannel(reader, entry, settings, sources) ?? []);

  const surroundingsOf = (source: string): Surroundings => {
    const layers = defaults.filter(({ file }) => file === path || file === source);
    const table = Object.assign({}, ...layers.map(({ table }) => table));
    const edition = fingerprint(toJson([settings.zone, settings.tick, table]));
    return { settings, defaults: layers.map(({ values }) => values).reverse(), agents, edition };
  };
  const surroundings = new Map(sources.map((source) => [source.path, surroundingsOf(source.path)]));
  const around = ({ source }: Entry): Surroundings => surroundings.get(source.path) ?? surroundingsOf(source.path);
  const checkEntries = here(blocks.flatMap((block) => expandForEach(reader, block)));
  const checks = checkEntries.flatMap((entry) => readCheck(reader, entry, around(entry)) ?? []);
  const jobs = here(document.services.flatMap((block) => expandForEach(reader, block))).flatMap(
    (entry) => readJob(reader, entry, around(entry)) ?? [],
  );
  sizeRotations(checks);
  const ownPages = document.pages.filter(({ table }) => !options.isLastGood || table.groups !== undefined);
  const pages = readPages(reader, [...impliedPages(settingsEntry, settings.statusPageDetails), ...ownPages], settings);

  const [services, channelNames] = [[...checks, ...jobs], channels.map(({ name }) => name)];
  rejectTwins(reader, channels);
  rejectTwins(reader, services);
  for (const { table } of [...checkEntries, ...document.channels]) reader.unread.add(table.name ?? table.type);
  for (const { name } of [...checks, ...channels]) reader.unread.delete(name);
  resolveReferences(reader, services, channelNames, settings.host);
  resolveContexts(reader, services, checks, reader.unread);
  const rota = readRota(reader, document.rota, channels, settings.zone);
  if (reader.errors.length > 0)
    throw new ConfigError(inFileOrder(reader.errors).map((fault) => rewordFault(fault, redact)));

  return {
    ...settings,
    path,
    sources,
    checks: new Map(checks.map((check) => [check.id, check])),
    jobs: new Map(jobs.map((job) => [job.name, job])),
    channels,
    rota,
    pages,
    agents: new Map([...agents.values()].flatMap((agent) => (agent ? [[agent.id, agent]] : []))),
    redact,
  };
}

function sizeRotations(checks: Check[]): void {
  const sizes = new Map<string, number>();
  for (const { rotation } of checks) if (rotation) sizes.set(rotation, (sizes.get(rotation) ?? 0) + 1);
  for (const check of checks) {
    if (check.rotation === undefined) continue;
    check.rotationSize = sizes.get(check.rotation) ?? 1;
    check.fingerprint += `/${check.rotationSize}`;
  }
}

function inFileOrder(errors: Fault[]): Fault[] {
  const keyOf = (error: Fault): string => {
    const { path = "", line = 0 } = placeOfFault(error) ?? {};
    return `${path}:${`${line}`.padStart(9, "0")}`;
  };
  return errors.toSorted((a, b) => Number(keyOf(a) > keyOf(b)) - Number(keyOf(a) < keyOf(b)));
}
