import { mostAgentCalls } from "../config/agent-calls.ts";
import { type Loaded, loadConfig } from "../config/load.ts";
import type { Channel } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import { readSources } from "../config/sources.ts";
import { findWarnings } from "../config/warnings.ts";
import type { Rota } from "../core/model/config.ts";
import { terminalStyle } from "../output/style.ts";
import { now } from "../system/clock.ts";
import { print } from "../system/terminal.ts";
import { ConfigError, describeFault } from "../text/faults.ts";
import { plural, printable } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatWindows, inWindows } from "../time/window.ts";
import { formatLocal, zoneName } from "../time/zone.ts";
import { defineCommand, printJson } from "./command.ts";
import { valued } from "./flags.ts";

export const validate = defineCommand({
  name: "validate",
  group: "Set up",
  summary: "look for mistakes in the config",
  examples: ["heartbeat validate", "heartbeat validate --config ./heartbeat.toml"],
  reports: true,
  flags: { host: valued("--host <name>", "read the config as this host would (default: this one)") },

  run({ paths, json, flags: { host } }) {
    const { config, error } = asSeenBy(host, loadConfig(paths));
    if (error !== undefined) {
      if (json) printJson({ valid: false, config: config.path, errors: error.faults.map(describeFault), warnings: [] });
      throw error;
    }
    const { path, zone, quietHours, checks, jobs, channels } = config;
    const names = [...checks.values(), ...jobs.values()].map(({ name }) => name);
    const at = now();
    const calls = mostAgentCalls(config, at);
    const report = {
      valid: true,
      config: path,
      ...(host !== undefined && { host, names }),
      checks: checks.size,
      services: jobs.size,
      channels: channels.map(({ name }) => name),
      timezone: zoneName(zone),
      local_time: formatLocal(at, zone),
      quiet_now: inWindows(quietHours, at, zone),
      max_agent_calls_per_day: calls.reduce((sum, { most }) => sum + most, 0),
      agents: calls.map(({ agent, scheduled }) => ({
        id: agent.id,
        scheduled_calls_per_day: scheduled,
        max_calls_per_day: agent.maxCallsPerDay,
      })),
      errors: [],
      warnings: findWarnings(config, paths.dir, at),
    };
    if (json) {
      printJson(report);
      return 0;
    }

    const style = terminalStyle();
    const quiet = `${formatWindows(quietHours)}; it is ${report.quiet_now ? "quiet" : "not quiet"} now`;
    const agents = calls.map(
      ({ agent, most }) => `${agent.id}: at most ${plural(most, "call")} a day (cap ${agent.maxCallsPerDay})`,
    );
    const lines = [
      `${path} is ${style.green("valid")}: ${plural(checks.size, "check")}, ${plural(jobs.size, "service")}`,
      ...(host === undefined ? [] : [printable(`  Host         ${host} watches ${names.join(", ") || "nothing"}`)]),
      `  Channels     ${printable(channels.map(describeChannel).join(", "))}`,
      ...(config.rota ? [`  Rota         ${printable(describeRota(config.rota))}`] : []),
      `  Local time   ${report.local_time} (${report.timezone})`,
      `  Quiet hours  ${quietHours.length > 0 ? quiet : "none"}`,
      `  Agent calls  ${printable(agents.join("; ")) || "none"}`,
      ...report.warnings.map((warning) => `${style.yellow("warning:")} ${printable(warning)}`),
    ];
    print(lines.join("\n"));
    return 0;
  },
});

function asSeenBy(host: string | undefined, loaded: Loaded): Pick<Loaded, "config" | "error"> {
  const { loadStatus, config } = loaded;
  if (host === undefined || loadStatus === "gone" || loadStatus === "missing") return loaded;
  try {
    return { config: parseConfig(config.path, readSources(config.path), process.env, { host }) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { config, error };
  }
}

function describeChannel({ name, standby, after, quietHours }: Channel): string {
  const terms = [
    standby && "standby",
    after && `after ${formatDuration(after)}`,
    quietHours && (quietHours.length > 0 ? `quiet ${formatWindows(quietHours)}` : "never quiet"),
  ].filter(Boolean);
  return terms.length > 0 ? `${name} (${terms.join("; ")})` : name;
}

function describeRota({ channels, every, escalateAfter }: Rota): string {
  return `${channels.join(", ")}, for ${formatDuration(every)} each; the next is alerted after ${formatDuration(escalateAfter)}`;
}
