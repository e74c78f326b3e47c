import { describeEntry, findScheduleEntries, fits, flagsFor } from "../setup/schedule-entries.ts";
import { print } from "../system/terminal.ts";
import { quoteWord } from "../text/shell.ts";
import { printable } from "../text/text.ts";
import { defineCommand } from "./command.ts";
import { readChoice, SCHEDULER_FLAGS } from "./flags.ts";

export const uninstall = defineCommand({
  name: "uninstall",
  group: "Set up",
  summary: "stop the scheduled runs; the config and the records are kept",
  examples: ["heartbeat uninstall", "heartbeat uninstall --print", "sudo heartbeat uninstall --system"],
  flags: { ...SCHEDULER_FLAGS, print: { usage: "--print", help: "show what it would remove, and change nothing" } },

  // It needs no config, so that a broken or deleted one can still be taken off the schedule.
  async run({ flags, paths }) {
    const choice = readChoice(flags);
    const { here, elsewhere, errors } = await findScheduleEntries(paths.dir);
    for (const [scheduler, error] of errors) if (fits(scheduler, choice)) throw new Error(error);
    const removed = here.filter(({ ours, scheduler }) => ours && fits(scheduler, choice));
    for (const entry of flags.print ? [] : removed) await entry.scheduler.uninstall(entry.dir);
    const left = [...here.filter((entry) => !removed.includes(entry)), ...elsewhere];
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
