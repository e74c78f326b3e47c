import { wakeChecks } from "../engine/manage/checks.ts";
import { defineCommand } from "./command.ts";
import { forAllNames } from "./each-name.ts";
import { valued } from "./flags.ts";

export const wake = defineCommand({
  name: "wake",
  args: "<name>",
  group: "Assistant (agents, calendars, mail)",
  summary: "run a check in the next run, whatever its schedule and trigger",
  examples: ["heartbeat wake api", 'heartbeat wake check-in --reason "the deploy has finished"'],
  reports: true,
  flags: { reason: valued("--reason <text>", "a note for the history, also given to the check's agent") },

  run: (invocation) =>
    forAllNames(invocation, "checks", (names) => {
      const { checks, reason = null } = wakeChecks(invocation.paths, names, invocation.flags.reason);
      return checks.map((check, index) => ({
        json: () => ({ triggered: names[index], status: "queued", reason }),
        text: () => `The next run takes "${check.name}".`,
      }));
    }),
});
