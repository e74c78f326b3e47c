import { wakeCheck } from "../engine/manage/checks.ts";
import { text } from "../schema/fields.ts";
import { print } from "../system/terminal.ts";
import { defineCommand, printJson } from "./command.ts";

export const wake = defineCommand({
  name: "wake",
  args: "<name>",
  group: "Manage checks",
  summary: "run a check in the next run, whatever its schedule and trigger",
  examples: ["heartbeat wake api", 'heartbeat wake check-in --reason "the deploy has finished"'],
  reports: true,
  flags: {
    reason: {
      usage: "--reason <text>",
      help: "a note for the history, also given to the check's agent",
      field: text(""),
    },
  },

  run({ args: [wanted = ""], flags, paths, json }) {
    const { check, reason = null } = wakeCheck(paths, wanted, flags.reason);
    if (json) printJson({ triggered: wanted, status: "queued", reason });
    else print(`The next run takes "${check.name}".`);
    return 0;
  },
});
