import { print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { plural, printable } from "../text/text.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const importCommand = defineCommand({
  name: "import",
  args: "<kind> [file]",
  group: "Wrap jobs",
  summary: "print your crontab, or a file, with every job run through heartbeat exec",
  examples: ["heartbeat import crontab", "heartbeat import crontab --write", "heartbeat import crontab /etc/cron.d/db"],
  reports: true,
  flags: {
    write: { usage: "--write", help: "replace the crontab with the result, and keep a backup" },
    system: { usage: "--system", help: "the lines have a user column, as in /etc/cron.d" },
  },

  async run({ args: [kind, file], flags, paths, json }) {
    if (kind !== "crontab") throw new InputError(`cannot import "${kind}". Use "heartbeat import crontab"`);
    if (flags.write && file === "-") throw new InputError("--write needs a file, or none for your own crontab");
    const { importCrontab, installImport, readCrontabFrom } = await import("../setup/import/import-crontab.ts");
    const before = await readCrontabFrom(file);
    const { text, wrapped, left, warnings } = await importCrontab(paths, before, flags.system);
    const installed = flags.write && wrapped.length > 0 ? await installImport(paths, before, text) : undefined;
    const { registerJobs } = await import("../setup/import/register-jobs.ts");
    if (installed) warnings.push(...registerJobs(paths.dir, wrapped));

    for (const { line, reason } of left) complain(`line ${line} is left as it is: ${reason}`);
    for (const warning of warnings) complain(`warning: ${warning}`);
    const names = wrapped.map(({ name }) => name).join(", ");
    const summary =
      wrapped.length > 0 ? `Wrapped ${plural(wrapped.length, "job")}: ${names}.` : "No job was left to wrap.";
    const listed = wrapped.map(({ line, name, expectation: { schedule }, user }) => ({ line, name, schedule, user }));
    if (json) printJson({ crontab: text, wrapped: listed, left, backup: installed?.backup ?? null });
    else if (installed)
      print(printable(`${summary}\nTo go back, run "${installed.undo}", and "heartbeat delete" each name.`));
    else if (flags.write) print(summary);
    else {
      if (text !== "") print(text.slice(0, -1));
      printError(wrapped.length > 0 ? `${summary} Nothing is changed until you add --write.` : summary);
    }
    return 0;
  },
});
