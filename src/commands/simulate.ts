import { loadValidConfig } from "../config/load.ts";
import { readScenario } from "../engine/simulate/scenario.ts";
import * as engine from "../engine/simulate/simulate.ts";
import { takeSnapshot } from "../engine/store-access/snapshot.ts";
import { renderSimulation, simulationJson } from "../output/simulation.ts";
import { terminalStyle } from "../output/style.ts";
import { list, period, text } from "../schema/fields.ts";
import { now } from "../system/clock.ts";
import { print } from "../system/terminal.ts";
import { defineCommand, printJson } from "./command.ts";

const many = { field: list(text("")), repeats: true };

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
    from: { usage: "--from <time>", help: "when it starts (default: now)", field: text("") },
    for: { usage: "--for <duration>", help: "how long it lasts (default: 24h)", field: period("") },
    fail: {
      usage: "--fail <name@time+duration>",
      help: "a check or job fails, as in web@03:00+2h; may be repeated",
      ...many,
    },
    degrade: { usage: "--degrade <name@time+duration>", help: "a check or job is degraded", ...many },
    cut: { usage: "--cut <channel@time+duration>", help: "a channel cannot be reached", ...many },
    ack: {
      usage: "--ack <name@time>",
      help: "someone acknowledges an incident, as in web@03:10 or web@03:10+2h",
      ...many,
    },
  },

  async run({ flags, paths, json }) {
    const config = loadValidConfig(paths);
    const swap = config.rota && takeSnapshot(paths, config).state.swap;
    const simulation = await engine.simulate(config, readScenario(config, flags, now()), swap);
    if (json) printJson(simulationJson(simulation));
    else print(renderSimulation(simulation, terminalStyle()));
    return 0;
  },
});
