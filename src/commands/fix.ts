import { setTimeout as sleep } from "node:timers/promises";
import { checkAgain, runFix } from "../engine/manage/fix.ts";
import { realWorld } from "../engine/run/real-world.ts";
import { personName } from "../system/accounts.ts";
import { print, printError } from "../system/terminal.ts";
import { asSentence, oneLine } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { defineCommand } from "./command.ts";
import { forEachName } from "./each-name.ts";

export const fix = defineCommand({
  name: "fix",
  args: "<name>",
  group: "Alerts",
  summary: "run a service's on_fail now, and check whether that helped",
  examples: ["heartbeat fix nginx"],
  reports: true,

  run(invocation) {
    const { paths, json } = invocation;
    const say = json ? (): void => {} : print;
    const world = realWorld(paths, json ? printError : print);
    return forEachName(invocation, "fixable", async (wanted) => {
      const { name, attempt, action, ending, outcome, output } = await runFix(world, wanted, personName());
      for (const text of [output.stdout, output.stderr]) if (text) say(text);
      say(asSentence(`Ran "${attempt.command}": ${ending ?? outcome}`));
      let found = await checkAgain(world, paths, name);
      if (!found.ok && action.pause) {
        say(`Waiting ${formatDuration(action.pause)} for it to start, by on_fail_wait.`);
        await sleep(action.pause);
        found = await checkAgain(world, paths, name);
      }
      return {
        json: () => ({ name, ...found, outcome: ending ?? outcome, ...output }),
        text: () => `"${oneLine(name)}" is ${found.status}${found.message && `: ${found.message}`}`,
        hasFailed: !found.ok,
      };
    });
  },
});
