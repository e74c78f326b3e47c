import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { readEnvFile } from "../../config/variables.ts";
import type { Env } from "../../system/command.ts";
import { listProcesses } from "../../system/process-table.ts";
import { SECOND } from "../../time/duration.ts";
import { type Finding, findingsOn } from "../finding.ts";
import { findCronKind } from "./cron-jobs.ts";
import { cronLine, readCrontab, replaceLine } from "./crontab.ts";
import {
  ask,
  complaintOf,
  fileNameFor,
  filesIn,
  HEADER,
  locate,
  loginEnvironment,
  type Order,
  putFile,
  readIfAllowed,
  removeFile,
  type Scheduler,
  tell,
} from "./scheduler.ts";

const CRON_D = "/etc/cron.d";
const systemPath = (dir: string): string => `${CRON_D}/${fileNameFor(dir)}`;

export const userCron: Scheduler = {
  kind: "cron",
  system: false,
  isAvailable: () => locate("crontab") !== undefined,
  render: (order) => cronLine(order, findCronKind()),
  async has(order) {
    const text = await readOwnCrontab();
    return withOrder(text, order) === text;
  },
  install: (order) => editCrontab((text) => withOrder(text, order)),
  async uninstall(dir) {
    await editCrontab((text) => replaceLine(text, dir));
  },
  list: async () =>
    locate("crontab") ? readCrontab(await readOwnCrontab()).map((found) => ({ ...found, where: "your crontab" })) : [],
  environment,
  inspect,
};

export const systemCron: Scheduler = {
  kind: "cron",
  system: true,
  // Packages put files in /etc/cron.d whether or not there is a cron to read them. That of BusyBox does not.
  isAvailable: () => locate("crontab") !== undefined && existsSync(CRON_D) && findCronKind() !== "busybox",
  render: systemFile,
  has: async (order) => readIfAllowed(systemPath(order.dir)) === `${systemFile(order)}\n`,
  install: async (order) => putFile(systemPath(order.dir), `${systemFile(order)}\n`),
  uninstall: async (dir) => removeFile(systemPath(dir)),
  list: async () =>
    systemCrontabs().flatMap((where) =>
      readCrontab(readIfAllowed(where), userInfo().username).map((found) => ({
        ...found,
        where,
        ours: found.ours && where === systemPath(found.dir),
      })),
    ),
  environment,
  inspect,
};

function systemCrontabs(): string[] {
  return ["/etc/crontab", ...filesIn(CRON_D, /^[\w-]+$/)];
}

/** The user's and the machine's, as far as they can be read. */
export async function readAllCrontabs(): Promise<{ where: string; text: string; hasUsers: boolean }[]> {
  const own = locate("crontab") ? await readOwnCrontab().catch(() => "") : "";
  return [
    { where: "your crontab", text: own, hasUsers: false },
    ...systemCrontabs().map((where) => ({ where, text: readIfAllowed(where), hasUsers: true })),
  ];
}

function systemFile(order: Order): string {
  return `${HEADER}\n${cronLine(order, findCronKind(), { user: userInfo().username })}`;
}

function withOrder(crontab: string, order: Order): string {
  const shell = crontab.match(/(?<=^\s*SHELL\s*=\s*["']?)[^\s"']+/gm)?.find((one) => one.endsWith("csh"));
  return replaceLine(crontab, order.dir, cronLine(order, findCronKind(), { shell }));
}

async function editCrontab(edit: (text: string) => string): Promise<boolean> {
  const before = await readOwnCrontab();
  const after = edit(before);
  if (after === before) return false;
  if (before.includes("\ufffd"))
    throw new Error('your crontab is not all UTF-8, so rewriting it would damage it: use --print and "crontab -e"');
  await tell("crontab", ["-"], after);
  return true;
}

/** A crontab that could not be read must not pass for an empty one, which we would then write over. */
export async function readOwnCrontab(): Promise<string> {
  const listed = await ask("crontab", ["-l"]);
  if (listed.exitCode === 0) return listed.stdout;
  // The second is how BusyBox says it.
  if (/no crontab for|can't open .*No such file/.test(listed.stderr)) return "";
  throw new Error(`cannot read your crontab: ${complaintOf(listed)}`);
}

async function environment(): Promise<Env> {
  const PATH = findCronKind() === "vixie" ? "/usr/bin:/bin" : "/usr/bin:/bin:/usr/sbin:/sbin";
  // cron gets this file's variables through PAM, but sets a PATH of its own.
  return { ...readEnvFile("/etc/environment").variables, ...loginEnvironment(), SHELL: "/bin/sh", PATH };
}

/** Only a warning: other users' processes may be hidden from us, and macOS starts cron on demand. */
async function inspect(): Promise<Finding[]> {
  const processes = await listProcesses(AbortSignal.timeout(10 * SECOND));
  if (processes.some(({ name }) => /^(f?cron|crond)$/.test(name))) return [];
  return [findingsOn("schedule").warning("no cron process is to be seen: start cron, or nothing will run")];
}
