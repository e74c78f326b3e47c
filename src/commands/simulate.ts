import { loadValidConfig, type Paths } from "../config/load.ts";
import type { FullConfig } from "../config/model.ts";
import { isSpent } from "../core/schedule/due.ts";
import { readScenario } from "../engine/simulate/scenario.ts";
import * as engine from "../engine/simulate/simulate.ts";
import { takeSnapshot } from "../engine/store-access/snapshot.ts";
import { renderSimulation, simulationJson } from "../output/simulation.ts";
import { terminalStyle } from "../output/style.ts";
import { period } from "../schema/fields.ts";
import { now } from "../system/clock.ts";
import { print } from "../system/terminal.ts";
import { defineCommand, printJson } from "./command.ts";
import { FROM_FLAG, repeated, valued } from "./flags.ts";

export const simulate = defineCommand({
  name: "simulate",
  group: "Alerts",
  summary: "show which alerts an outage would send, and when",
  examples: [
    "heartbeat simulate --fail router@03:00+2h --fail nas@03:00+5h --cut ntfy@06:50+20m",
    'heartbeat simulate --from "2031-04-05 18:00" --for 3d --degrade disk@22:00+1d',
  ],
  reports: true,
  flags: {
    from: FROM_FLAG,
    for: valued("--for <duration>", "how long it lasts, such as 3d (default: 24h)", period("")),
    fail: repeated("--fail <name@time+duration>", "a check or job fails, as in web@03:00+2h"),
    degrade: repeated("--degrade <name@time+duration>", "a check or job is degraded, unless it fails then"),
    cut: repeated("--cut <channel@time+duration>", "a channel cannot be reached"),
    ack: repeated("--ack <name@time>", "someone acknowledges an incident, as in web@03:10 or web@03:10+2h"),
  },

  async run({ flags, paths, json }) {
    const config = loadValidConfig(paths);
    const swap = config.rota && takeSnapshot(paths, config).state.swap;
    const scenario = readScenario(config, flags, now());
    const simulation = await engine.simulate(withoutSpent(paths, config, scenario.from), scenario, swap);
    if (json) printJson(simulationJson(simulation));
    else print(await renderSimulation(simulation, terminalStyle()));
    return 0;
  },
});

/** A simulation starts from an empty state, and would give each reminder of the past again. */
function withoutSpent(paths: Paths, config: FullConfig, from: number): FullConfig {
  const past = [...config.checks.values()].filter(({ at = Infinity }) => at <= from);
  if (past.length === 0) return config;
  const snapshot = takeSnapshot(paths, config);
  const checks = new Map(config.checks);
  for (const check of past) if (isSpent(snapshot, check)) checks.set(check.id, { ...check, enabled: false });
  return { ...config, checks };
}
