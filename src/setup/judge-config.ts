/** Whether the config's variables and commands resolve as the scheduler will see them. Nothing is started. */

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { usedAgents } from "../config/agent-calls.ts";
import { type Entry, whereIs } from "../config/document.ts";
import type { Channel, FullConfig } from "../config/model.ts";
import { enabledChecks } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import { findUnusable } from "../config/unusable.ts";
import { warningsBeyondVariables } from "../config/warnings.ts";
import { now } from "../system/clock.ts";
import { type Env, findProgram } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { describeFault } from "../text/faults.ts";
import { toJson } from "../text/json.ts";
import { programsOf } from "../text/shell.ts";
import type { Finding } from "./finding.ts";
import type { Starter } from "./schedulers/scheduler.ts";
import { compareProxy, compareTrust, envFileAdvice, programsNeeded } from "./terminal-only.ts";

export function judgeConfig(config: FullConfig, dir: string, scheduler: Starter, env: Env): Finding[] {
  const seen = parseConfig(config.path, config.sources, env, { ifUnset: envFileAdvice(config, scheduler) });
  const faults = [
    ...seen.problems.map(describeFault),
    ...findUnusable(seen, now()).map(({ subject, cause }) => `${subject}: ${cause}`),
  ];
  const warnings = warningsBeyondVariables(seen, dir, now());
  const findings: Finding[] = [
    ...[...warnings, ...aboutEnvFile(seen, env)].map((text): Finding => ({ topic: "config", level: "warning", text })),
    ...faults.map((text): Finding => ({ topic: "variables", level: "problem", text })),
    ...aboutNetwork(config, seen, scheduler).map((text): Finding => ({ topic: "variables", level: "warning", text })),
    ...commandFaults(seen, scheduler).map((text): Finding => ({ topic: "commands", level: "problem", text })),
  ];
  return findings.map((finding) => ({ ...finding, text: seen.redact(finding.text) }));
}

/** heartbeat stores no secret, so the file's loss can only be told by a way that needs none from it. */
function aboutEnvFile({ path, sources, envFile, envFileNames }: FullConfig, env: Env): string[] {
  if (envFileNames.length === 0) return [];
  const { channels, deadmanUrl, reportsToHub } = parseConfig(path, sources, env, {
    readVariables: () => ({ variables: {}, problems: [] }),
  });
  const needsFile = ({ keys }: Channel): boolean =>
    envFileNames.some((name) => new RegExp(`\\$\\{?${name}\\b`).test(toJson(keys)));
  const survives = (channel: Channel): boolean => !channel.unusable && !channel.type.onlyPrints && !needsFile(channel);
  // A hub notices when the reports stop.
  if (reportsToHub || deadmanUrl !== undefined || channels.some(survives)) return [];
  return [
    `if ${envFile} is lost, no channel and no deadman_url is left to say so: write one of them in the config itself`,
  ];
}

function aboutNetwork(here: FullConfig, seen: FullConfig, scheduler: Starter): string[] {
  const types = [
    ...[...enabledChecks(seen), ...seen.channels].map(({ type }) => type),
    ...usedAgents(seen, now()).map(({ runner }) => runner),
  ];
  const usesNetwork = (seen.deadmanUrl ?? seen.reportTo) !== undefined || types.some(({ keys }) => "ca_file" in keys);
  return usesNetwork ? [compareTrust, compareProxy].flatMap((compare) => compare(here, seen, scheduler) ?? []) : [];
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
