/** What the user has configured, as data that the rules can read, and as the text that heartbeat reads. */
import { HOUR, MINUTE } from "../../../src/time/duration.ts";

/** Every scenario starts here. The config's zone is UTC. */
export const START = Date.UTC(2031, 3, 7, 9);
/** The one window that quiet hours and maintenance use, in minutes of the day. */
const WINDOW = { text: "09:10-09:25", from: 9 * 60 + 10, to: 9 * 60 + 25 };

export interface ServiceSetup {
  id: string;
  /** A rename keeps the id. */
  name: string;
  /** The config gives no `id`, so that only its other keys show a renamed check to be the same. */
  hidesId?: boolean;
  /** A `trigger` is a check that wakes the agent when its value changes. `self` is the service "heartbeat". */
  kind: "check" | "trigger" | "job" | "self";
  failAfter: number;
  /** With this, `fail_after` is a share. */
  failAmong?: number;
  recoverAfter: number;
  every?: number;
  cooldown?: number;
  urgent?: boolean;
  maintenance?: boolean;
  dependsOn?: string;
  channels?: string[];
  /** The limit of its `on_fail`, its `on_fail_wait`, and whether its probe cannot look in some runs. */
  onFail?: { count: number; span: number; wait?: number; goesBlind?: boolean };
  removed?: boolean;
}

export interface ChannelSetup {
  name: string;
  type: "webhook" | "pagerduty" | "alertmanager";
  minStatus: "degraded" | "failed";
  after?: number;
  /** Whether it has the quiet hours, where it does not follow the setting. */
  quietHours?: boolean;
  /** The variable that holds its address is not set. */
  lostAddress?: boolean;
  /** The config has it under another name. To the rules it keeps `name`. */
  isRenamed?: boolean;
}

/** An `agent` check that is due at a set time. */
export interface ErrandSetup {
  name: string;
  due: number;
  /** Each day, by a `schedule`. */
  repeats?: boolean;
  grace: number;
  agents: string[];
  channel?: string;
}

export interface Setup {
  host: string;
  tick: number;
  statesTick: boolean;
  /** How it ends a run that takes too long, as one with a check that hangs does. */
  scheduler: { timeLimit: number; signal: "SIGTERM" | "SIGKILL" };
  quietHours: boolean;
  callsPerDay: number;
  services: ServiceSetup[];
  channels: ChannelSetup[];
  /** The first turn begins at `START`. */
  rota?: { channels: string[]; every: number; escalateAfter: number };
  /** The file does not parse, so the rest of this is the last config that did. */
  broken?: boolean;
  /** With it comes a second agent, "local". */
  timed?: { errands: ErrandSetup[]; localCallsPerDay: number };
  /** It changes the text of the file and nothing else. */
  comment?: string;
}

export const SELF: ServiceSetup = { id: "heartbeat", name: "heartbeat", kind: "self", failAfter: 1, recoverAfter: 1 };
export const MAX_AGE = 20 * MINUTE;

/** It stands in the config, and comes back in what probes and commands say. */
export const PASSWORD = "c0rrect-h0rse-battery";
/** A secret that the config does not have, so only its place gives it away. */
export const STRANGE = "tr0ub4dor";

export const idOf = (name: string) => name.replace(/-\d+$/, "");
export const wordsOf = ({ name }: ErrandSetup) => `errand-${name}.`;
export const cooldownOf = (service: ServiceSetup) => service.cooldown ?? HOUR;
export const isRouted = (service: ServiceSetup, channel: ChannelSetup) =>
  service.channels?.includes(channel.name) ?? true;
export const isReadByPeople = (channel: ChannelSetup) => channel.type === "webhook";

export const isBlind = (service: ServiceSetup | undefined, run: number) =>
  service?.kind !== "job" && Boolean(service?.onFail?.goesBlind) && run % 12 < 4;

export function onDuty({ rota }: Setup, at: number) {
  return rota?.channels.at(Math.floor((at - START) / rota.every) % rota.channels.length);
}

export const isOffDuty = (setup: Setup, { name }: ChannelSetup, at: number) =>
  Boolean(setup.rota?.channels.includes(name)) && onDuty(setup, at) !== name;

export function inWindow(at: number) {
  const minute = Math.floor(at / MINUTE) % 1440;
  return minute >= WINDOW.from && minute < WINDOW.to;
}

export function toToml({
  host,
  tick,
  statesTick,
  quietHours,
  callsPerDay,
  services,
  channels,
  comment,
  timed,
  rota,
}: Setup) {
  const present = services.filter(({ removed }) => !removed);
  return [
    ...(comment ? [`# ${comment}`] : []),
    table("[settings]", {
      host,
      timezone: "UTC",
      tick: statesTick ? minutes(tick) : undefined,
      quiet_hours: quietHours ? WINDOW.text : undefined,
      deadman_url: `http://monitor:${PASSWORD}@deadman.invalid/ping`,
    }),
    table("[agents.main]", { type: "command", command: "true", max_calls_per_day: callsPerDay }),
    ...present.map((service) => serviceTable(service, present, channels)),
    ...channels.map(channelTable),
    ...(timed ? timedTables(timed, channels) : []),
    ...(rota ? [rotaTable(rota, channels)] : []),
  ].join("\n");
}

function serviceTable(service: ServiceSetup, present: ServiceSetup[], channels: ChannelSetup[]) {
  const { id, name, kind, cooldown } = service;
  const dependency = present.find(({ id }) => id === service.dependsOn);
  const policy = {
    name,
    fail_after: service.failAmong ? `${service.failAfter} of ${service.failAmong}` : service.failAfter,
    recover_after: service.recoverAfter,
    cooldown_minutes: cooldown && cooldown / MINUTE,
    urgent: service.urgent,
    maintenance: service.maintenance ? WINDOW.text : undefined,
    depends_on: dependency && [dependency.name],
    channels: service.channels && channels.filter((channel) => isRouted(service, channel)).map(configuredName),
    on_fail: service.onFail && "restart",
    on_fail_wait: service.onFail?.wait && minutes(service.onFail.wait),
    on_fail_limit: service.onFail && `${service.onFail.count} in ${minutes(service.onFail.span)}`,
  };
  if (kind === "job") return table("[[services]]", { ...policy, max_age: minutes(MAX_AGE) });
  const probe =
    kind === "check"
      ? { type: "url-health", url: `http://${id}.invalid/` }
      : { type: "shell-command", command: "true", trigger: "changed", agent: "main" };
  return table("[[checks]]", {
    id: service.hidesId ? undefined : id,
    ...policy,
    every: minutes(service.every),
    ...probe,
  });
}

function timedTables({ errands, localCallsPerDay }: Setup["timed"], channels: ChannelSetup[]) {
  const errandTable = (errand: ErrandSetup) => {
    const due = new Date(errand.due);
    return table("[[checks]]", {
      name: errand.name,
      type: "agent",
      checklist: false,
      prompt: wordsOf(errand),
      ...(errand.repeats
        ? { schedule: `${due.getUTCMinutes()} ${due.getUTCHours()} * * *` }
        : { at: due.toISOString() }),
      grace: minutes(errand.grace),
      agent: errand.agents,
      channels: errand.channel && channels.filter(({ name }) => name === errand.channel).map(configuredName),
    });
  };
  const local = table("[agents.local]", { type: "command", command: "true", max_calls_per_day: localCallsPerDay });
  return [local, ...errands.map(errandTable)];
}

const configuredName = ({ name, isRenamed }: ChannelSetup) => (isRenamed ? `${name}-2` : name);

function rotaTable({ channels: members, every, escalateAfter }: Setup["rota"], channels: ChannelSetup[]) {
  return table("[rota]", {
    channels: channels.filter(({ name }) => members.includes(name)).map(configuredName),
    every: minutes(every),
    from: new Date(START).toISOString(),
    escalate_after: minutes(escalateAfter),
  });
}

function channelTable(channel: ChannelSetup) {
  const { name, type, minStatus, lostAddress, after, quietHours } = channel;
  const url = lostAddress ? `\${LOST}` : `http://${name}.invalid/`;
  const keys = { webhook: { url }, pagerduty: { url, routing_key: "routing-key" }, alertmanager: { urls: [url] } };
  return table("[[channels]]", {
    name: configuredName(channel),
    type,
    min_status: minStatus,
    after: after && minutes(after),
    quiet_hours: quietHours === undefined ? undefined : quietHours ? WINDOW.text : [],
    ...keys[type],
  });
}

const minutes = (ms: number) => `${ms / MINUTE}m`;

function table(header: string, keys: object) {
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return [header, ...given.map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join("\n");
}
