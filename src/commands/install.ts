import { loadValidConfig } from "../config/load.ts";
import { terminalStyle } from "../output/style.ts";
import { judgeConfig } from "../setup/judge-config.ts";
import { judgeSchedule } from "../setup/judge-schedule.ts";
import {
  type Choice,
  type FoundEntries,
  type FoundEntry,
  findScheduleEntries,
  fits,
  orderFor,
  SCHEDULERS,
  starterOf,
} from "../setup/schedule-entries.ts";
import { type Scheduler, wordsOf } from "../setup/schedulers/scheduler.ts";
import { ensureFolder } from "../store/folder.ts";
import { noteInstalled } from "../store/installed.ts";
import { now } from "../system/clock.ts";
import { describeFileError } from "../system/files.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { printable } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { complain, defineCommand } from "./command.ts";
import { commandFor, readChoice, SCHEDULER_FLAGS } from "./flags.ts";

export const install = defineCommand({
  name: "install",
  group: "Set up",
  summary: "schedule heartbeat run with cron or a systemd timer",
  examples: ["heartbeat install", "heartbeat install --cron --print", "sudo heartbeat install --systemd --system"],
  flags: { ...SCHEDULER_FLAGS, print: { usage: "--print", help: "show what it would write, and change nothing" } },

  async run({ flags, paths }) {
    const choice = readChoice(flags);
    const config = loadValidConfig(paths);
    const entries = await findScheduleEntries(paths.dir);
    const scheduler = choose(entries, choice);
    // The folder may have been scheduled under another of its names.
    const order = orderFor(config, oursWith(scheduler, entries.here)?.dir ?? paths.dir);
    const unprintable = wordsOf(order).find((word) => /\p{Cc}/u.test(word));
    if (unprintable)
      throw new InputError(`a scheduler cannot take the control character in the path ${JSON.stringify(unprintable)}`);

    if (flags.print) {
      const starter = scheduler.isAvailable() ? await starterOf(scheduler) : { kind: scheduler.kind, env: process.env };
      print(scheduler.render(order));
      for (const { text } of judgeConfig(config, order.dir, starter)) complain(`warning: ${text}`);
      return 0;
    }
    if (!scheduler.isAvailable()) {
      const lacking = choice.kind ? `no ${choice.kind}` : "neither cron nor systemd";
      throw new Error(`this machine has ${lacking}. Install one, or see with --print what a scheduler must run`);
    }
    try {
      ensureFolder(order.dir);
    } catch (error) {
      throw new Error(`cannot make the folder ${order.dir}: ${describeFileError(error)}`);
    }
    const changed = await scheduler.install(order);
    if (changed) noteInstalled(order.dir, now());

    const { here } = await findScheduleEntries(order.dir);
    const entry = oursWith(scheduler, here);
    if (!entry) throw new Error(`${scheduler.kind} took the entry, but does not list it`);
    const starter = await starterOf(scheduler, entry);
    const findings = [...(await judgeSchedule(here, config)), ...judgeConfig(config, order.dir, starter)];
    const style = terminalStyle();
    const onlyConsole = config.channels.every(({ type }) => type.onlyPrints);
    const steps = [
      ...(findings.some(({ level }) => level === "problem") ? ["fix what the warnings name"] : []),
      ...(onlyConsole ? [`uncomment or add a [[channels]] entry in ${config.path}`] : []),
      `run "${commandFor("test-alert", paths)}" to see an alert arrive`,
    ];
    const calls = `${scheduler.kind} runs ${config.path} every ${formatDuration(order.tick)}`;
    print(printable(`${changed ? "Installed" : "Already installed"} in ${entry.where}: ${calls}.`));
    for (const { text } of findings) print(`${style.yellow("warning:")} ${printable(text)}`);
    print(printable(`\nNext: ${steps.join(", then ")}.`));
    return 0;
  },
});

/** The one that has it already, else the first that this machine has. */
function choose({ here }: FoundEntries, choice: Choice): Scheduler {
  const fitting = SCHEDULERS.filter((scheduler) => fits(scheduler, choice));
  const inUse = fitting.find((scheduler) => oursWith(scheduler, here));
  return inUse ?? fitting.find((scheduler) => scheduler.isAvailable()) ?? (fitting[0] as Scheduler);
}

function oursWith(scheduler: Scheduler, entries: FoundEntry[]): FoundEntry | undefined {
  return entries.find((entry) => entry.ours && entry.scheduler === scheduler);
}
