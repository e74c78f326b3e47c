/** Which cron this machine has, and how it takes the job lines of a crontab apart. */

import { realpathSync } from "node:fs";
import { type Env, findProgram } from "../../system/command.ts";
import { splitCommands } from "../../text/shell.ts";
import { locate } from "./scheduler.ts";

/** `head`, `command` and `input` together are the line, exactly as written. */
export interface CronJob {
  /** Counted from 0. */
  line: number;
  /** Its fields, one space apart, as other crons would have to be told them. */
  schedule: string;
  /** The field that only the machine's crontabs have. */
  user?: string;
  head: string;
  command: string;
  /** From the first `%` that no backslash escapes: cron gives that to the command as its stdin. In BusyBox, from the first `#`. */
  input: string;
  /** The variables that are set above it, and that this cron heeds. */
  env: Env;
}

export function readCronJobs(text: string, hasUsers: boolean, kind?: CronKind): CronJob[] {
  const head = new RegExp(
    String.raw`^\s*(-?@\w+|-?[\d*~]\S*(?:\s+\S+){4})\s+${hasUsers ? String.raw`(\S+)\s+` : ""}(?=\S)`,
  );
  const isBusyBox = kind === "busybox";
  const parts = isBusyBox ? /^([^#]*)(.*)/s : /^((?:\\.?|[^%\\])*)(.*)/s;
  let env: Env = {};
  return text.split("\n").flatMap((content, line) => {
    const [, name, value = ""] = /^\s*(\w+)\s*=\s*(.*?)\s*$/.exec(content) ?? [];
    if (name && (!isBusyBox || /^(MAILTO|SHELL|PATH)$/.test(name)))
      env = { ...env, [name]: value.replace(/^(["'])(.*)\1$/, "$2") };
    const [written, times = "", user] = head.exec(content) ?? [];
    if (name || written === undefined) return [];
    const [, command = "", input = ""] = parts.exec(content.slice(written.length)) ?? [];
    const fields = times.replace(/^-@/, "@").split(/\s+/);
    const schedule = (isBusyBox ? fields.map(fromBusyBox) : fields).join(" ");
    return { line, schedule, user, head: written, command, input, env };
  });
}

/** BusyBox counts the days of the month from 0. A step in both day fields means either, as ranges do elsewhere. */
function fromBusyBox(field: string, position: number): string {
  return field.replace(/\*\/([2-9]|[1-9]\d)\b/g, (all, step) =>
    position === 2 ? `${step}-31/${step}` : position === 4 ? `0-6/${step}` : all,
  );
}

/** An imported line starts by defining this function. */
export const WATCHED = "watched";
export const OPEN_FILES_NOW = "$(ulimit -Sn)";

/** Each simple command of the job, with the variables that it is given. */
export function commandsOf({ command, env }: CronJob): { words: string[]; env: Env }[] {
  const plain = command.replace(`${WATCHED}() { `, "").replace(OPEN_FILES_NOW, "");
  return splitCommands(plain.replaceAll("\\%", "%")).map((words) => {
    const start = words.findIndex((word) => !/^\w+=/.test(word));
    const assignments = start === -1 ? words : words.slice(0, start);
    const own = Object.fromEntries(assignments.map((word) => word.split(/=(.*)/s)));
    return { words: words.slice(assignments.length), env: { ...env, ...own } };
  });
}

export function crontabLines(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** `vixie` stands for Debian's, and those of macOS and the BSDs. */
export type CronKind = "busybox" | "cronie" | "vixie";

export function findCronKind(): CronKind {
  const crontab = locate("crontab");
  // Alpine starts BusyBox's crontab through bbsuid.
  if (crontab && /\/(busybox|bbsuid)[^/]*$/.test(realpathSync(crontab))) return "busybox";
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  return findProgram("crond", { env, cwd: "/" }) ? "cronie" : "vixie";
}
