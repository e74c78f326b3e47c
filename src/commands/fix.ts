import { setTimeout as sleep } from "node:timers/promises";
import { checkAgain, runFix } from "../engine/manage/fix.ts";
import { realWorld } from "../engine/run/real-world.ts";
import { personName } from "../system/person.ts";
import { print, printError } from "../system/terminal.ts";
import { asSentence, oneLine } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { defineCommand, printJson } from "./command.ts";

export const fix = defineCommand({
  name: "fix",
  args: "<name>",
  group: "Alerts",
  summary: "run a service's on_fail now, and check whether that helped",
  examples: ["heartbeat fix nginx"],
  reports: true,
  flags: {},

  async run({ args: [wanted = ""], paths, json }) {
    const say = json ? (): void => {} : print;
    const world = realWorld(paths, json ? printError : print);
    const { name, attempt, action, ending, outcome, output } = await runFix(world, wanted, personName());
    for (const text of [output.stdout, output.stderr]) if (text) say(text);
    say(asSentence(`Ran "${attempt.command}": ${ending ?? outcome}`));
    let found = await checkAgain(world, paths, name);
    if (!found.ok && action.pause) {
      say(`Waiting ${formatDuration(action.pause)} for it to start, by on_fail_wait.`);
      await sleep(action.pause);
      found = await checkAgain(world, paths, name);
    }
    if (json) printJson({ name, ...found, outcome: ending ?? outcome, ...output });
    else print(`"${oneLine(name)}" is ${found.status}${found.message && `: ${found.message}`}`);
    return found.ok ? 0 : 1;
  },
});
