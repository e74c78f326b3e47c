/** What a terminal has and the scheduler will not: variables, programs, a proxy, trust in a CA. Nothing is started. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { usedAgents } from "../config/agent-calls.ts";
import { type Entry, whereIs } from "../config/document.ts";
import { type Channel, type Check, enabledChecks, type FullConfig } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import { findUnusable, warningsBeyondVariables } from "../config/warnings.ts";
import type { UnderScheduler } from "../engine/run/test-alert.ts";
import { programsIn } from "../schema/content.ts";
import { distinct, readCommonFiles, withSystemStore } from "../system/certificates.ts";
import { now } from "../system/clock.ts";
import { findProgram } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { TRUST_VARIABLES } from "../system/trust.ts";
import { describeFault } from "../text/faults.ts";
import { toJson } from "../text/json.ts";
import { programsOf } from "../text/shell.ts";
import { type Finding, findingsOn } from "./finding.ts";
import { findStarter, type Starter } from "./schedule-entries.ts";

export function judgeConfig(config: FullConfig, dir: string, starter: Starter): Finding[] {
  const seen = parseConfig(config.path, config.sources, starter.env, { ifUnset: envFileAdvice(config, starter) });
  const unusable = findUnusable(seen, now()).map(({ subject, cause }) => `${subject}: ${cause}`);
  const variables = findingsOn("variables");
  return [
    ...[...warningsBeyondVariables(seen, dir, now()), ...aboutEnvFile(seen, starter)].map(findingsOn("config").warning),
    ...[...seen.problems.map(describeFault), ...unusable].map(variables.problem),
    ...aboutNetwork(config, seen, starter).map(variables.warning),
    ...commandFaults(seen, starter).map(findingsOn("commands").problem),
  ].map((finding) => ({ ...finding, text: seen.redact(finding.text) }));
}

/** heartbeat stores no secret, so the file's loss can only be told by a way that needs none from it. */
function aboutEnvFile({ path, sources, envFile, envFileNames }: FullConfig, { env }: Starter): string[] {
  if (envFileNames.length === 0) return [];
  const { channels, deadmanUrl, reportsToHub } = parseConfig(path, sources, env, { variables: {} });
  const needsFile = ({ keys }: Channel): boolean =>
    envFileNames.some((name) => new RegExp(`\\$\\{?${name}\\b`).test(toJson(keys)));
  const survives = (channel: Channel): boolean => !channel.unusable && !channel.type.onlyPrints && !needsFile(channel);
  // A hub notices when the reports stop.
  if (reportsToHub || deadmanUrl !== undefined || channels.some(survives)) return [];
  return [
    `if ${envFile} is lost, no channel and no deadman_url is left to say so: write one of them in the config itself`,
  ];
}

function aboutNetwork(here: FullConfig, seen: FullConfig, starter: Starter): string[] {
  const types = [
    ...[...enabledChecks(seen), ...seen.channels].map(({ type }) => type),
    ...usedAgents(seen, now()).map(({ runner }) => runner),
  ];
  const usesNetwork = (seen.deadmanUrl ?? seen.reportTo) !== undefined || types.some(({ keys }) => "ca_file" in keys);
  return usesNetwork ? [compareTrust, compareProxy].flatMap((compare) => compare(here, seen, starter) ?? []) : [];
}

function commandFaults(seen: FullConfig, { kind }: Starter): string[] {
  const cwd = seen.workspace;
  const wantedBy = (entry: Entry, key: string, name: string) => ({
    name: name.startsWith("~/") ? resolvePath(name, cwd) : name,
    by: `${whereIs(entry, key)}: ${entry.label}`,
    isWritten: key !== "type",
    env: seen.env,
    cwd,
  });
  const wanted = [
    ...[...enabledChecks(seen), ...seen.channels].flatMap((user) =>
      programsNeeded(user).map(({ name, key }) => wantedBy(user.entry, key, name)),
    ),
    ...[...enabledChecks(seen), ...seen.jobs.values()].flatMap(({ entry, policy: { action } }) =>
      programsOf(action?.command ?? "").map((name) => wantedBy(entry, "on_fail", name)),
    ),
    ...usedAgents(seen, now()).flatMap(({ id, runner, keys, sandbox, env, workspace }) =>
      [runner.program?.(keys), sandbox && "bwrap"].flatMap((name) =>
        name ? { name, by: `agent "${id}"`, isWritten: name !== "bwrap", env, cwd: workspace } : [],
      ),
    ),
  ];
  const faults = wanted.flatMap(({ name, by, isWritten, env, cwd }) => {
    if (findProgram(name, { env, cwd })) return [];
    if (name.includes("/")) return `${by}: ${name} is missing, or not executable`;
    const inTerminal = findProgram(name, { env: process.env, cwd });
    const fault = `${by}: ${name} is not on the PATH of ${kind} (${env.PATH})`;
    if (!inTerminal) return `${fault}. Install it`;
    return isWritten
      ? `${fault}. Write ${inTerminal}, or set PATH in an env_file`
      : `${fault}. Set a PATH with ${dirname(inTerminal)} in an env_file`;
  });
  return existsSync(cwd) ? faults : [`the workspace ${cwd} does not exist`, ...faults];
}

export async function findUnderScheduler(here: FullConfig, dir: string): Promise<UnderScheduler> {
  const { entries, starter } = await findStarter(dir);
  const seen = parseConfig(here.path, here.sources, starter.env);
  const advice = envFileAdvice(seen, starter);
  const isInstalled = entries.here.length > 0;

  function lack(channel: Channel): string | undefined {
    if (channel.unusable) return undefined;
    const { unusable } = seen.channels[here.channels.indexOf(channel)] ?? {};
    if (unusable) return `${unusable}. ${advice}`;
    const programs = programsNeeded(channel).map(({ name }) => name);
    const isFound = (name: string, { env, workspace }: FullConfig) => findProgram(name, { env, cwd: workspace });
    const lost = programs.find((name) => isFound(name, here) && !isFound(name, seen));
    if (lost) return `${lost} is not on the PATH of ${starter.kind}. Write ${isFound(lost, here)}`;
    if (isInstalled && programs.length > 0) return `it needs a variable of this terminal. ${advice}`;
    return speaksHttp(channel) ? compareProxy(here, seen, starter) : undefined;
  }
  return { config: seen, isInstalled, lack, lackOfTrust: compareTrust(here, seen, starter) };
}

function speaksHttp({ type, keys }: Channel): boolean {
  return "ca_file" in type.keys && /^https?:/i.test(`${keys.url ?? "https:"}`);
}

function envFileAdvice({ envFile = "an env_file" }: FullConfig, { kind }: Starter): string {
  return `${kind} reads no profile, so put it in ${envFile}`;
}

function compareProxy(here: FullConfig, seen: FullConfig, starter: Starter): string | undefined {
  const [own, scheduled] = [here, seen].map(({ env }) =>
    Object.keys(env).find((name) => /^(https?|all)_proxy$/i.test(name) && env[name]),
  );
  return own && !scheduled ? `this terminal has a proxy in ${own}. ${envFileAdvice(seen, starter)}` : undefined;
}

function compareTrust(
  { trust: here }: FullConfig,
  { trust: scheduled }: FullConfig,
  { kind }: Starter,
): string | undefined {
  const others = TRUST_VARIABLES.filter((name) => here[name] !== scheduled[name]);
  const name = others.findLast((name) => {
    const known = distinct(readCommonFiles(withSystemStore(scheduled)).certificates);
    const { certificates } = readCommonFiles({ [name]: here[name] });
    return distinct([...known, ...certificates]).length > known.length;
  });
  if (!name) return undefined;
  const mend = scheduled.ca_file
    ? `Add its certificates to ${scheduled.ca_file}`
    : `Put ca_file = "${here[name]}" in [settings]`;
  return `this terminal trusts ${here[name]} through ${name}, which ${kind} will not have. ${mend}`;
}

/** Each with the key that asks for it. An unusable entry may lack some of its keys, so its type is not asked. */
export function programsNeeded({ type, keys, unusable }: Check | Channel): { name: string; key: string }[] {
  const own = unusable ? [] : (type.programs?.(keys) ?? []);
  return [...own.map((name) => ({ name, key: "type" })), ...programsIn(type.keys, keys)];
}
