import { terminalStyle } from "../output/style.ts";
import { print } from "../system/terminal.ts";
import { plural } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";
import { findJobMistakes } from "./job-mistakes.ts";

export const doctor = defineCommand({
  name: "doctor",
  group: "Set up",
  summary: "look for problems that would stop alerts from reaching you",
  examples: ["heartbeat doctor", "heartbeat doctor --json"],
  reports: true,

  async run({ paths, json }) {
    const { judgeSetup } = await import("../setup/doctor.ts");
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
