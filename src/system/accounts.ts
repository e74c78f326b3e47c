/** The host's own users and groups. Node has no way to ask a directory service, so its accounts go by number. */

import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { attempt } from "../text/errors.ts";
import { unlessMissing } from "./files.ts";

export function groupId(group: string): number {
  const id = /^\d+$/.test(group) ? group : entries("/etc/group").find(([name]) => name === group)?.[2];
  if (id === undefined) throw new Error(`/etc/group has no group "${group}"; create it, or give its number`);
  return Number(id);
}

/** "postgres", or "uid 1234". */
export function userName(uid: number): string {
  return entries("/etc/passwd").find(([, , id]) => id === `${uid}`)?.[0] ?? `uid ${uid}`;
}

export function userId(user: string): number | undefined {
  const id = entries("/etc/passwd").find(([name]) => name === user)?.[2];
  return id === undefined ? undefined : Number(id);
}

export function isUser(user: string): boolean {
  return userId(user) !== undefined;
}

/** Who gave the command. Under sudo that is not the account that it runs as. */
export function personName(): string {
  const { SUDO_USER, USER, LOGNAME } = process.env;
  // A container may run under an id that has no account.
  return SUDO_USER || USER || LOGNAME || attempt(() => userInfo().username) || `user ${process.getuid?.()}`;
}

function entries(file: string): string[][] {
  const text = unlessMissing(() => readFileSync(file, "utf8")) ?? "";
  return text.split("\n").map((line) => line.split(":"));
}
