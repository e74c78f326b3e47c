/** Names a process by boot, PID and start time, so that a reused PID does not look alive. */
import { existsSync, readFileSync } from "node:fs";
import { attempt, errorCode } from "../text/errors.ts";
import { fingerprint } from "../text/text.ts";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";

let own: string | undefined;

export function ownIdentity(): string {
  own ??= identityOf(process.pid);
  return own;
}

export function identityOf(pid: number): string {
  return `${existsSync(BOOT_ID) ? readFileSync(BOOT_ID, "utf8").trim() : "boot"}.${pid}.${startOf(pid)}`;
}

export function isIdentity(text: string): boolean {
  return /^[\w-]+\.[1-9]\d*\.\w+$/.test(text);
}

export function isAlive(identity: string): boolean {
  if (identity === ownIdentity()) return true;
  const [boot, pid, start] = identity.split(".");
  if (!isIdentity(identity) || !ownIdentity().startsWith(`${boot}.`)) return false;
  const found = startOf(Number(pid));
  return found === undefined ? exists(Number(pid)) : found === start;
}

/** `undefined` where it cannot be told, as for a process that is gone or that `/proc` hides from us. */
function startOf(pid: number): string | undefined {
  if (process.platform !== "linux") {
    const { execFileSync }: typeof import("node:child_process") = require("node:child_process");
    const args = ["-o", "lstart=", "-p", `${pid}`];
    return attempt(() => fingerprint(execFileSync("/bin/ps", args, { encoding: "utf8", env: { TZ: "UTC" } })));
  }
  const fields = statFields(pid);
  return fields?.[0] === "Z" ? "zombie" : fields?.[19];
}

/** Those after the command's name, which may itself hold spaces and brackets. See proc_pid_stat(5). */
export function statFields(pid: number | "self"): string[] | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  return stat?.replace(/^.*\) /s, "").split(" ");
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
