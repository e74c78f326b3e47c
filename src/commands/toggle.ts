import { toggleChecks } from "../engine/manage/checks.ts";
import { InputError } from "../text/errors.ts";
import { defineCommand } from "./command.ts";
import { forAllNames } from "./each-name.ts";

export const toggle = defineCommand({
  name: "toggle",
  args: "<name>",
  group: "Manage checks",
  summary: "turn a check off or on, without touching its file",
  examples: ["heartbeat toggle api", "heartbeat toggle api --off"],
  reports: true,
  flags: {
    on: { usage: "--on", help: "turn it on, or leave it on (default: switch it over)" },
    off: { usage: "--off", help: "turn it off, or leave it off" },
  },

  run(invocation) {
    const { on, off } = invocation.flags;
    if (on && off) throw new InputError("give either --on or --off");
    return forAllNames(invocation, "checks", (names) =>
      toggleChecks(invocation.paths, names, off ? false : on).map(({ check, enabled }, index) => ({
        json: () => ({ task_id: names[index], enabled }),
        text: () => `"${check.name}" is ${enabled ? "on" : "off, and does not run until it is turned on again"}.`,
      })),
    );
  },
});
