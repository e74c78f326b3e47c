import { terminalStyle } from "../output/style.ts";
import { print } from "../system/terminal.ts";
import { printable } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { complain, defineCommand } from "./command.ts";
import { readChoice, SCHEDULER_FLAGS } from "./scheduler-flags.ts";

export const install = defineCommand({
  name: "install",
  group: "Set up",
  summary: "schedule heartbeat run with cron or a systemd timer",
  examples: ["heartbeat install", "heartbeat install --cron --print", "sudo heartbeat install --systemd --system"],
  flags: { ...SCHEDULER_FLAGS, print: { usage: "--print", help: "show what it would write, and change nothing" } },

  async run({ flags, paths }) {
    const { installSchedule, previewSchedule } = await import("../setup/install.ts");
    if (flags.print) {
      const { text, findings } = await previewSchedule(paths, readChoice(flags));
      print(text);
      for (const finding of findings) complain(`warning: ${finding.text}`);
      return 0;
    }
    const { config, entry, tick, changed, findings } = await installSchedule(paths, readChoice(flags));
    const { commandFor } = await import("./next-step.ts");
    const style = terminalStyle();
    const onlyConsole = config.channels.every(({ type }) => type.onlyPrints);
    const steps = [
      ...(findings.some(({ level }) => level === "problem") ? ["fix what the warnings name"] : []),
      ...(onlyConsole ? [`uncomment or add a [[channels]] entry in ${config.path}`] : []),
      `run "${commandFor("test-alert", paths)}" to see an alert arrive`,
    ];
    const calls = `${entry.scheduler.kind} runs ${config.path} every ${formatDuration(tick)}`;
    print(printable(`${changed ? "Installed" : "Already installed"} in ${entry.where}: ${calls}.`));
    for (const { text } of findings) print(`${style.yellow("warning:")} ${printable(text)}`);
    print(printable(`\nNext: ${steps.join(", then ")}.`));
    return 0;
  },
});
