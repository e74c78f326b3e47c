import { defineCommand, printJson } from "./command.ts";

export const schema = defineCommand({
  name: "schema",
  group: "Set up",
  summary: "print the config's JSON Schema, for an editor",
  examples: ["heartbeat schema > ~/.config/heartbeat/config.schema.json"],

  async run() {
    const { configSchema } = await import("../config/json-schema.ts");
    printJson(await configSchema());
    return 0;
  },
});
