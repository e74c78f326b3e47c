/** The kinds of flag, and the flags that several commands share. */

import { SERVICE_KEYS } from "../config/keys.ts";
import type { Paths } from "../config/load.ts";
import { folderFor } from "../config/sources.ts";
import { choice, type Field, list, number, period, text, url } from "../schema/fields.ts";
import type { Choice } from "../setup/schedule-entries.ts";
import { InputError } from "../text/errors.ts";
import { quoteWord } from "../text/shell.ts";
import { listSome, oneLine } from "../text/text.ts";
import type { Flag, Invocation } from "./command.ts";

type Valued<T> = Flag<T> & { field: Field<T> };

/** A flag that takes a value: text, unless a field says otherwise. */
export function valued<T = string>(usage: string, help: string, field = text("") as Field<T>): Valued<NoInfer<T>> {
  return { usage, help, field };
}

export function repeated<T = string>(usage: string, help: string, item = text("") as Field<T>): Valued<NoInfer<T>[]> {
  return { usage, help: `${help}; may be repeated`, field: list(item), repeats: true };
}

export function formatFlag<const F extends string>(choices: readonly F[]): Valued<F> {
  return { ...valued("--format <format>", `${choices.join(", ")} (default: table)`, choice(choices, "")), choices };
}

export function limitFlag(usual: number | "all"): Valued<number> {
  return valued("--limit <count>", `list at most this many (default: ${usual})`, number("", { min: 1, whole: true }));
}

const A_TIME = 'such as 22:00 or "2031-04-05 22:00"';

/** For `parsePeriod`. */
export function periodFlags(usual: string): Record<"since" | "until", Valued<string>> {
  return {
    since: valued("--since <time>", `from a time, ${A_TIME}, or from a while ago, such as 30d (default: ${usual})`),
    until: valued("--until <time>", "up to this time (default: now)"),
  };
}

export const FROM_FLAG = valued("--from <time>", `when it starts, ${A_TIME} (default: now)`);

export const HOLD_FLAGS = {
  all: { usage: "--all", help: "every service, instead of names" },
  for: valued("--for <duration>", "how long, such as 30m, 2h or 1d", period("")),
  until: valued("--until <time>", `instead of --for: when it ends, ${A_TIME}`),
  reason: valued("--reason <text>", "a private note, which status and explain show"),
};

export function assertNamesOrAll(names: string[], all = false): void {
  if (names.length > 0 === all) throw new InputError("give either a name or --all");
}

/** A hold with no end is how a monitor goes silent for good. */
export function assertEnds(flags: { for?: number; until?: string }): void {
  if (flags.for === undefined && flags.until === undefined)
    throw new InputError("say for how long, such as --for 2h or --until 07:00");
}

export function describeSubjects(names: string[]): string {
  return listSome(names.map((name) => `"${oneLine(name)}"`)) || "all services";
}

const { max_age, schedule, timezone, grace } = SERVICE_KEYS;

/** How often a job must report, and where to, as `exec` and `beat` take it. */
export const JOB_FLAGS = {
  maxAge: valued("--max-age <duration>", "alert if the job does not report for this long, such as 26h", max_age),
  schedule: valued("--schedule <cron>", 'alert if it does not start at these times, such as "0 3 * * *"', schedule),
  timezone: valued("--timezone <zone>", "of the schedule, such as Europe/Berlin (default: the host's)", timezone),
  grace: valued("--grace <duration>", "how late it may be (default: 15m with --schedule, or else none)", grace),
  reportTo: {
    ...valued("--report-to <url>", "report to a hub or Healthchecks, at a URL that ends in the ping key", url("")),
    variable: "HEARTBEAT_REPORT_TO",
  },
};

/** Which scheduler is meant, as `install` and `uninstall` take it. */
export const SCHEDULER_FLAGS = {
  cron: { usage: "--cron", help: "use a crontab line (the default, where there is cron)" },
  systemd: { usage: "--systemd", help: "use a systemd timer" },
  system: { usage: "--system", help: "use the system's schedule in /etc, not this user's (needs root)" },
};

export function readChoice({ cron, systemd, system = false }: Invocation<typeof SCHEDULER_FLAGS>["flags"]): Choice {
  if (cron && systemd) throw new InputError("--cron and --systemd cannot both be given");
  return { kind: cron ? "cron" : systemd ? "systemd" : undefined, system };
}

/** A command to suggest, with the flags that make it mean the same config and folder. */
export function commandFor(name: string, { config, dir }: Paths): string {
  const flags = [...(config ? ["--config", config] : []), ...(dir === folderFor({ config }) ? [] : ["--dir", dir])];
  return ["heartbeat", name, ...flags.map(quoteWord)].join(" ");
}
