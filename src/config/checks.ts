/** `[[checks]]` and `[[services]]`. */
import type { Agent } from "../agents/runner.ts";
import { CHECK_TYPES } from "../checks/index.ts";
import { nameFault, type Policy } from "../core/model/config.ts";
import type { Keys, Values } from "../schema/fields.ts";
import { type Table, toJson } from "../text/json.ts";
import { variablesOf } from "../text/shell.ts";
import { fingerprint } from "../text/text.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { parseDate } from "../time/when.ts";
import { DEFAULT_AGENT, readAgentUse } from "./agents.ts";
import type { Entry } from "./document.ts";
import { CHECK_KEYS, COMMON_KEYS, type POLICY_KEYS, SERVICE_KEYS } from "./keys.ts";
import { agentsOf, type Check, type JobEntry, type Settings } from "./model.ts";
import { addError, type Reader, readKeys, readTable, readType, rejectUnknownKeys } from "./reader.ts";
import { asWritten, spellingsOf } from "./spellings.ts";

type Common = Partial<Values<typeof COMMON_KEYS>>;

export interface Surroundings {
  settings: Settings;
  /** Those of the check's own file, then those of the main config. */
  defaults: Common[];
  agents: Map<string, Agent | undefined>;
  /** Changes with whatever outside a check bears on it. */
  edition: string;
}

const CADENCE = ["every", "schedule", "at"] as const;
/** In every spelling. */
export const CADENCE_KEYS = CADENCE.flatMap(spellingsOf);

const NAMING_KEYS = { id: CHECK_KEYS.id, name: CHECK_KEYS.name, title: CHECK_KEYS.title, invert: CHECK_KEYS.invert };

const ASSISTANT_TYPES = ["agenda", "agent", "calendar-conflicts", "mail", "self-check", "task-deadline"];

/** For people: the monitor's types, and then the assistant's. */
export function listCheckTypes(): string {
  const monitors = CHECK_TYPES.map(({ type }) => type).filter((type) => !ASSISTANT_TYPES.includes(type));
  return `${monitors.join(", ")}; and for the assistant, ${ASSISTANT_TYPES.join(", ")}`;
}

export function readCheck(reader: Reader, entry: Entry, around: Surroundings): Check | undefined {
  const type = readType(reader, entry, CHECK_TYPES, undefined, listCheckTypes);
  const naming = readKeys(reader, entry, NAMING_KEYS);
  rejectTwoCadences(reader, entry);
  const common = readKeys(reader, entry, COMMON_KEYS);
  if (!type) return undefined;
  rejectUnknownKeys(reader, entry, CHECK_KEYS, COMMON_KEYS, type.keys);
  const own = readKeys(reader, entry, type.keys, type.conflict);
  const name = naming.values.name ?? entry.table.name;
  if (typeof name !== "string" || (!naming.whole && nameFault(name))) return undefined;

  const values = around.defaults.reduce(
    (own, defaults) => withDefaults(own, defaults, name, Boolean(type.callsAgent)),
    common.values,
  );
  if (type.needsAgent && values.agent === false)
    addError(reader, entry, "agent", "a check of this type needs an agent");
  const agentId = type.callsAgent ? (values.agent ?? DEFAULT_AGENT) : values.agent;
  const agent = agentId ? readAgentUse(reader, entry, { ...values, agent: agentId }, around.agents) : undefined;
  const callsAgent = Boolean(type.callsAgent && agent);
  if (own.whole && common.whole && values.prompt === undefined && type.needsPrompt?.(own.values))
    addError(reader, entry, "prompt", '"prompt" is missing, so the agent would have no instructions');
  // A check of the agent itself must not be passed by another.
  if (agent && callsAgent && !type.needsAgent) agent.fallbacks = [];
  const pace = typeof values.every === "number" ? values.every : (type.every ?? 0);
  const isReminder = values.at !== undefined && values.prompt !== undefined;
  const unwritten = Object.entries((isReminder && type.asReminder) || {}).filter(([key]) => !(key in entry.table));
  const makesTimedCalls = callsAgent ? type.needsAgent : agent && values.trigger !== "failed";
  const alwaysCalls = callsAgent ? type.needsAgent : agent && values.trigger === "always";
  return {
    id: naming.values.id ?? name,
    name,
    title: naming.values.title,
    type,
    keys: Object.assign(own.values, Object.fromEntries(unwritten)),
    isInverted: naming.values.invert,
    enabled: values.enabled !== false && values.every !== "off",
    every: values.at === undefined ? pace : 0,
    schedule: values.schedule,
    at: values.at === undefined ? undefined : parseDate(values.at, around.settings.zone),
    waitsForSchedule: values.schedule !== undefined && alwaysCalls,
    activeHours: values.active_hours ?? [],
    rotation: values.rotation,
    rotationSize: 1,
    timeout:
      values.timeout ?? type.timeout + (callsAgent ? agentsOf(agent).reduce((sum, one) => sum + one.timeout, 0) : 0),
    grace: makesTimedCalls ? (values.grace ?? (values.schedule === undefined ? 10 * MINUTE : HOUR)) : undefined,
    isPersonal: type.isPersonal ?? agent !== undefined,
    waitsForChange: type.needsAgent && values.trigger === "changed" && !isReminder,
    policy: toPolicy(values, around.settings),
    trigger: callsAgent ? undefined : values.trigger,
    agent,
    isLimited: callsAgent,
    target: values.target ?? (agent && "last"),
    unusable: naming.unusable ?? common.unusable ?? own.unusable,
    entry,
    ...fingerprints(entry.table, type.keys, around.edition),
  };
}

export function rejectTwoCadences(reader: Reader, entry: Entry): void {
  const [first, second] = CADENCE.map((key) => asWritten(entry, key)).filter((key) => entry.table[key] !== undefined);
  if (second) addError(reader, entry, second, `"${first}" and "${second}" cannot both be set`);
}

/** What a rename changes, in the check itself or in those that name it. */
const NAME_KEYS = new Set(["name", "title", "hosts", "depends_on", "context", "channels", "target"]);

/** Each ends with the next narrower one. The order of the keys plays no part. */
function fingerprints(
  table: Table,
  probeKeys: Keys,
  edition: string,
): Pick<Check, "fingerprint" | "likeness" | "probeFingerprint"> {
  let [names, rest, probe] = [edition, "", ""];
  for (const key of Object.keys(table).sort()) {
    const value = table[key];
    const line = `${key}=${typeof value === "object" ? toJson(value) : value}\0`;
    if (key === "type" || key === "invert" || Object.hasOwn(probeKeys, key)) probe += line;
    else if (NAME_KEYS.has(key)) names += line;
    else rest += line;
  }
  const probeFingerprint = fingerprint(probe);
  const likeness = fingerprint(rest) + probeFingerprint;
  return { fingerprint: fingerprint(names) + likeness, likeness, probeFingerprint };
}

function withDefaults(own: Common, defaults: Common, name: string, callsAgent: boolean): Common {
  if (Object.keys(defaults).length === 0) return own;
  const inherited = { ...defaults };
  // A pace or a timeout meant for free probes must not set how often an agent is paid for, or cut its call short.
  if (callsAgent || CADENCE.some((key) => own[key] !== undefined)) for (const key of CADENCE) delete inherited[key];
  if (callsAgent) delete inherited.timeout;
  if (inherited.depends_on?.includes(name)) delete inherited.depends_on;
  return { ...inherited, ...own };
}

export function readJob(reader: Reader, entry: Entry, { settings, agents }: Surroundings): JobEntry | undefined {
  const { values } = readTable(reader, entry, SERVICE_KEYS);
  const { name, max_age, schedule, grace, max_runtime } = values;
  if (name === undefined) return undefined;
  return {
    name,
    title: values.title,
    maxAge: max_age,
    schedule,
    timezone: values.timezone,
    grace,
    maxRuntime: max_runtime,
    warnRuntime: values.warn_runtime,
    policy: toPolicy(values, settings),
    trigger: values.trigger,
    agent: readAgentUse(reader, entry, values, agents),
    entry,
  };
}

const DEFAULT_LIMIT = { count: 3, span: HOUR };

/** `dependsOn` holds names until the references are resolved. */
function toPolicy(values: Partial<Values<typeof POLICY_KEYS>>, settings: Settings): Policy {
  const { policy: base } = settings;
  const { on_fail, on_fail_limit: limit = DEFAULT_LIMIT, on_fail_timeout: timeout = 2 * MINUTE } = values;
  return {
    cooldown: values.cooldown_minutes === undefined ? base.cooldown : values.cooldown_minutes * MINUTE,
    failAfter: values.fail_after?.bad ?? base.failAfter,
    failAmong: values.fail_after ? values.fail_after.among : base.failAmong,
    recoverAfter: values.recover_after ?? base.recoverAfter,
    dependsOn: values.depends_on ?? base.dependsOn,
    channels: values.channels ?? base.channels,
    urgent: values.urgent ?? base.urgent,
    maintenance: values.maintenance ?? base.maintenance,
    action:
      on_fail === undefined
        ? undefined
        : { command: on_fail, limit, timeout, pause: values.on_fail_wait, unusable: findLack(on_fail, settings) },
    note: values.note,
  };
}

const SET_FOR_ACTION = /^HEARTBEAT_(NAME|MESSAGE|ATTEMPT)$/;

/** A shell takes a missing variable for an empty one. A script may use any that `env_file` should have given. */
function findLack(command: string, { env, isEnvFileFaulty }: Settings): string | undefined {
  const unset = variablesOf(command).find((name) => env[name] === undefined && !SET_FOR_ACTION.test(name));
  if (unset) return `it uses the variable ${unset}, which is not set`;
  return isEnvFileFaulty ? "env_file could not be read in full" : undefined;
}
