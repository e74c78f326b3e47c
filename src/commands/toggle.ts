import { toggleCheck } from "../engine/manage/checks.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { defineCommand, printJson } from "./command.ts";

export const toggle = defineCommand({
  name: "toggle",
  args: "<name>",
  group: "Manage checks",
  summary: "turn a check off or on, without touching its file",
  examples: ["heartbeat toggle api", "heartbeat toggle api --off"],
  reports: true,
  flags: {
    on: { usage: "--on", help: "turn it on, or leave it on" },
    off: { usage: "--off", help: "turn it off, or leave it off" },
  },

  run({ args: [wanted = ""], flags: { on, off }, paths, json }) {
    if (on && off) throw new InputError("give either --on or --off");
    const { check, enabled } = toggleCheck(paths, wanted, off ? false : on);
    if (json) printJson({ task_id: wanted, enabled });
    else print(`"${check.name}" is ${enabled ? "on" : "off, and does not run until it is turned on again"}.`);
    return 0;
  },
});
