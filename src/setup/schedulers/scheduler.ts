/** What every scheduler is asked, and how its programs and files are handled. */

import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import { configuredFolder } from "../../config/sources.ts";
import { DEFAULT_FOLDER } from "../../store/folder.ts";
import { describeExit, type Env, type Finished, findProgram, runProgram } from "../../system/command.ts";
import { describeFileError, makeFolder } from "../../system/files.ts";
import { isOwnName } from "../../system/runtime.ts";
import { describeError, errorCode } from "../../text/errors.ts";
import { fingerprint, oneLine } from "../../text/text.ts";
import { SECOND } from "../../time/duration.ts";
import type { Finding } from "../finding.ts";

export interface Scheduler {
  kind: "cron" | "systemd";
  /** Whether it is the machine's, and not this user's. */
  system: boolean;
  isAvailable(): boolean;
  /** What `install` would write. */
  render(order: Order): string;
  /** Whether `install` would find nothing to rewrite. */
  has(order: Order): Promise<boolean>;
  /** Resolves to whether anything had to change. */
  install(order: Order): Promise<boolean>;
  /** Removes what `install` wrote for that folder. */
  uninstall(dir: string): Promise<void>;
  /** All its calls of `heartbeat run`, for any folder. */
  list(): Promise<ScheduleEntry[]>;
  /** What a run starts with. */
  environment(): Promise<Env>;
  /** What stands between an entry and a run. */
  inspect(dir: string): Promise<Finding[]>;
}

/** What a scheduler is asked to do. All paths are absolute. */
export interface Order {
  /** The words that start heartbeat. */
  launcher: string[];
  config: string;
  dir: string;
  tick: number;
  /** When a run that hangs is to be ended. */
  cap: number;
}

/** A call of `heartbeat run` that a scheduler has. */
export interface ScheduleEntry {
  /** For a person: "your crontab", or a file. */
  where: string;
  /** `install` wrote it, and so may change it. */
  ours: boolean;
  /** The words before `run`: the executable, node and the script, or just "heartbeat". */
  launcher: string[];
  config?: string;
  dir: string;
  tick?: number;
  /** The variables that are set for it alone. */
  env: Env;
}

export function wordsOf({ launcher, config, dir }: Order): string[] {
  return [...launcher, "run", "--config", config, "--dir", dir];
}

type Call = Pick<ScheduleEntry, "launcher" | "config" | "dir">;

/** A command line that starts heartbeat. */
interface CommandLine extends Call {
  command: string;
  /** heartbeat's own words, up to any `--`, with each `--flag=value` as two. */
  args: string[];
}

/** The reverse of `wordsOf`, which also takes what a person would write. */
export function readCommandLine(words: string[], env: Env): CommandLine | undefined {
  const at = words.findIndex((word) => isOwnName(word.replace(/.*\//s, "")));
  const own = words.slice(at + 1, words.includes("--", at) ? words.indexOf("--", at) : undefined);
  const args = own.flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  const command = args.find((word, index) => !word.startsWith("-") && !args[index - 1]?.startsWith("--"));
  if (at === -1 || command === undefined) return undefined;
  const named = flagOf(args, "--config") ?? env.HEARTBEAT_CONFIG;
  const config = named && fromHome(named);
  const dir = flagOf(args, "--dir") ?? env.HEARTBEAT_DIR ?? env.DELIMIT_HEARTBEAT_DIR ?? configuredFolder(config);
  return { launcher: words.slice(0, at + 1), command, args, config, dir: fromHome(dir ?? DEFAULT_FOLDER) };
}

export function flagOf(args: string[], name: string): string | undefined {
  return args.includes(name) ? args[args.indexOf(name) + 1] : undefined;
}

/** A call of `heartbeat run`. */
export function readRunCommand(words: string[], env: Env): Call | undefined {
  const call = readCommandLine(words, env);
  return call?.command === "run" ? { launcher: call.launcher, config: call.config, dir: call.dir } : undefined;
}

/** A scheduler starts its commands in the home folder. */
export function fromHome(path: string): string {
  return path.startsWith("/") ? join(path, ".") : join(homedir(), path.replace(/^(~|\$HOME|\$\{HOME\})\//, ""));
}

/** Plain "heartbeat" is taken by Linux-HA's service. A folder other than the usual one gets files of its own. */
export function fileNameFor(dir: string): string {
  return dir === fromHome(DEFAULT_FOLDER) ? "heartbeat-run" : `heartbeat-run-${fingerprint(dir)}`;
}

export function loginEnvironment(): Env {
  return { HOME: homedir(), LOGNAME: userInfo().username };
}

export function locate(program: string): string | undefined {
  return findProgram(program, { env: process.env, cwd: "/" });
}

/** Runs one of the scheduler's own programs. Its words are read, so they must be in English. */
export async function ask(program: string, args: string[], input?: string): Promise<Finished> {
  const options = { cwd: "/", env: { ...process.env, LC_ALL: "C" }, input, signal: AbortSignal.timeout(30 * SECOND) };
  return runProgram(program, args, options).catch((error) => {
    throw new Error(`${[program, ...args].join(" ")} failed: ${describeError(error)}`);
  });
}

/** Like `ask`, where anything but success is an error. */
export async function tell(program: string, args: string[], input?: string): Promise<string> {
  const finished = await ask(program, args, input);
  if (finished.exitCode === 0) return finished.stdout;
  throw new Error(`${[program, ...args].join(" ")} failed: ${complaintOf(finished)}`);
}

export function complaintOf(finished: Finished): string {
  return oneLine(finished.stderr) || describeExit(finished);
}

export const HEADER = '# Written by "heartbeat install". Remove it with "heartbeat uninstall".';

/** Returns whether it had to change. A file of that name that someone else wrote is left alone. */
export function putFile(path: string, text: string): boolean {
  const before = readIfAllowed(path);
  if (before === text) return false;
  if (before !== "" && !before.startsWith(HEADER))
    throw new Error(`${path} exists, and "heartbeat install" did not write it: move it away first`);
  // cron and systemd both pass over a name that starts with a dot, so neither sees half a file.
  const temporary = join(dirname(path), `.${basename(path)}.tmp`);
  changing(path, () => {
    makeFolder(dirname(path));
    writeFileSync(temporary, text);
    chmodSync(temporary, 0o644);
    renameSync(temporary, path);
  });
  return true;
}

export function removeFile(path: string): void {
  changing(path, () => rmSync(path, { force: true }));
}

function changing(path: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    const advice = errorCode(error) === "EACCES" && path.startsWith("/etc/") ? ". --system needs root" : "";
    throw new Error(`cannot change ${path}: ${describeFileError(error)}${advice}`);
  }
}

/** Empty for a file that is not there, or not ours to read. */
export function readIfAllowed(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

export function filesIn(folder: string, pattern: RegExp): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}
