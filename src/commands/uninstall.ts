import { print } from "../system/terminal.ts";
import { printable } from "../text/text.ts";
import { defineCommand } from "./command.ts";
import { readChoice, SCHEDULER_FLAGS } from "./scheduler-flags.ts";

export const uninstall = defineCommand({
  name: "uninstall",
  group: "Set up",
  summary: "stop the scheduled runs; the config and the records are kept",
  examples: ["heartbeat uninstall", "heartbeat uninstall --print", "sudo heartbeat uninstall --system"],
  flags: { ...SCHEDULER_FLAGS, print: { usage: "--print", help: "show what it would remove, and change nothing" } },

  async run({ flags, paths }) {
    const { uninstallSchedule } = await import("../setup/install.ts");
    const { describeEntry, flagsFor } = await import("../setup/schedule-entries.ts");
    const { quoteWord } = await import("../text/shell.ts");
    const { removed, left } = await uninstallSchedule(paths, readChoice(flags), flags.print === true);
    const lines = [
      ...removed.map((entry) => `${flags.print ? "Would remove" : "Removed"} it from ${describeEntry(entry)}.`),
      ...(removed.length === 0 ? [`There is nothing to remove for ${paths.dir}.`] : []),
      ...left.map((entry) => {
        const way = entry.ours
          ? `heartbeat uninstall ${flagsFor(entry.scheduler)} --dir ${quoteWord(entry.dir)}`
          : "install did not write that entry, so it is left to you";
        return `${describeEntry(entry)} still calls it for ${entry.dir}: ${way}`;
      }),
    ];
    print(printable(lines.join("\n")));
    return 0;
  },
});
