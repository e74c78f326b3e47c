import { terminalStyle } from "../output/style.ts";
import { judgeSetup } from "../setup/doctor.ts";
import type { FindMistakes } from "../setup/judge-jobs.ts";
import { print } from "../system/terminal.ts";
import { describeError } from "../text/errors.ts";
import { didYouMean, plural } from "../text/text.ts";
import { beat } from "./beat.ts";
import { defineCommand, type Flag, flagName, PATH_FLAGS, printJson, readFlag } from "./command.ts";
import { exec } from "./exec.ts";

export const doctor = defineCommand({
  name: "doctor",
  group: "Set up",
  summary: "look for problems that would stop alerts from reaching you",
  examples: ["heartbeat doctor", "heartbeat doctor --json"],
  reports: true,

  async run({ paths, json }) {
    const { configIsValid, findings } = await judgeSetup(paths, findJobMistakes);
    const problems = findings.filter(({ level }) => level === "problem").length;
    if (json) printJson({ ok: problems === 0, findings });
    else {
      const style = terminalStyle();
      const colours = { ok: style.green, warning: style.yellow, problem: style.red };
      for (const { level, topic, text } of findings)
        print(
          `${colours[level](level.padEnd(7))}  ${topic.padEnd(9)}  ${text.replaceAll("\n", `\n${" ".repeat(20)}`)}`,
        );
      const warnings = findings.filter(({ level }) => level === "warning").length;
      const counts = [problems > 0 && plural(problems, "problem"), warnings > 0 && plural(warnings, "warning")];
      print(`\n${counts.filter(Boolean).join(" and ") || "No problem"} found.`);
    }
    if (!configIsValid) return 2;
    return problems > 0 ? 1 : 0;
  },
});

const findJobMistakes: FindMistakes = (command, args) => {
  const all: Flag[] = [...Object.values({ exec, beat }[command].flags ?? {}), ...PATH_FLAGS];
  const flags = new Map(all.map((flag) => [flagName(flag), flag]));
  return args.flatMap((word, index) => {
    if (!word.startsWith("--")) return [];
    const flag = flags.get(word);
    if (!flag) return [`${command} has no flag ${word}.${didYouMean(word, flags.keys())}`];
    const value = args[index + 1];
    if (!flag.usage.includes("<")) return [];
    if (value === undefined) return [`${word} needs a value`];
    try {
      // What the shell will make of a variable is not known here.
      if (!/[$`]/.test(value)) readFlag(flag, flag.repeats ? [value] : value);
      return [];
    } catch (error) {
      return [describeError(error)];
    }
  });
};
