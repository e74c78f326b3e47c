import type { Paths } from "../config/load.ts";
import type { Tool } from "../setup/import/import-monitor.ts";
import { print, printError } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { listSome, plural, printable } from "../text/text.ts";
import { complain, defineCommand, printJson } from "./command.ts";

export const importCommand = defineCommand({
  name: "import",
  args: "<kind> [file]",
  group: "Wrap jobs",
  summary: "wrap every job of a crontab, or translate a monit, gatus or kuma config",
  examples: [
    "heartbeat import crontab",
    "heartbeat import crontab --write",
    "heartbeat import crontab /etc/cron.d/db",
    "heartbeat import monit /etc/monit/monitrc --write",
  ],
  reports: true,
  flags: {
    write: {
      usage: "--write",
      help: "replace the crontab and keep a backup, or save the config in heartbeat.d/ and its secrets in env_file",
    },
    system: { usage: "--system", help: "the crontab has a user column, as in /etc/cron.d (default: detected)" },
  },

  async run({ args: [kind, file], flags, paths, json }) {
    if (kind === "monit" || kind === "gatus" || kind === "kuma") {
      if (!file) throw new InputError(`name the file to import: heartbeat import ${kind} FILE`);
      return importConfig(paths, kind, file, flags.write === true, json);
    }
    if (kind !== "crontab")
      throw new InputError(`cannot import "${kind}". Use "heartbeat import crontab", or monit, gatus or kuma`);
    if (flags.write && file === "-") throw new InputError("--write needs a file, or none for your own crontab");
    const { importCrontab, installImport, readCrontabFrom } = await import("../setup/import/import-crontab.ts");
    const before = await readCrontabFrom(file);
    const result = await importCrontab(paths, before, flags.system);
    const { text, wrapped, left, warnings } = result;
    const installed = flags.write && wrapped.length > 0 ? await installImport(paths, before, result) : undefined;

    for (const { line, reason } of left) complain(`line ${line} is left as it is: ${reason}`);
    for (const warning of [...warnings, ...(installed?.warnings ?? [])]) complain(`warning: ${warning}`);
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

async function importConfig(paths: Paths, tool: Tool, file: string, write: boolean, json: boolean): Promise<number> {
  const { describeLeft, importMonitor } = await import("../setup/import/import-monitor.ts");
  const { draft, config, written, hidden } = await importMonitor(paths, tool, file, write);
  const { blocks, left } = draft;
  for (const entry of left) complain(describeLeft(entry));
  if (hidden.length > 0)
    complain(`secrets are not shown, but replaced by ${listSome(hidden)}. --write saves them in env_file`);
  const channels = blocks.filter(({ kind }) => kind === "channels").length;
  const changed = left.filter(({ carried }) => carried).length;
  const summary =
    `Made ${plural(blocks.length - channels, "check")} and ${plural(channels, "channel")}, ` +
    `with ${plural(changed, "difference")} and ${plural(left.length - changed, "part")} left out.`;
  const next = 'Next, run "heartbeat validate" and "heartbeat test-alert".';
  if (json) printJson({ config, left, written });
  else if (written.length > 0) print(printable(`${summary}\nWrote ${written.join(" and ")}. ${next}`));
  else {
    print(config.trimEnd());
    printError(write ? `${summary} Nothing is saved.` : `${summary} Nothing is saved until you add --write.`);
  }
  return 0;
}
