/** A file's mode, owner and checksum. */
import { createReadStream, type Stats } from "node:fs";
import { optional, parsed, text, textOrNumber, type Values } from "../../schema/fields.ts";
import { groupId, userId, userName } from "../../system/accounts.ts";
import { describeFileError } from "../../system/files.ts";
import { InputError } from "../../text/errors.ts";
import type { Match } from "../find-paths.ts";

export const attributeKeys = {
  mode: optional(parsed(text('Fail unless it has exactly these permissions, such as "0644".'), parseMode)),
  owner: optional(parsed(textOrNumber('Fail unless it belongs to this "user", "user:group" or ":group".'), parseOwner)),
};

function parseMode(mode: string): number {
  if (!/^0?[0-7]{3,4}$/.test(mode)) throw new InputError('must be octal digits, such as "0644"');
  return Number.parseInt(mode, 8);
}

function parseOwner(owner: string): { user?: string; group?: string } {
  const [, user, group] = /^([^:\s]+)?(?::([^:\s]+))?$/.exec(owner) ?? [];
  if (!user && !group) throw new InputError('must be "user", "user:group" or ":group"');
  return { user, group };
}

/** Each fault under the name of what is wrong. */
export function attributeFaults(
  stats: Stats,
  { mode, owner = {} }: Values<typeof attributeKeys>,
): Record<string, string | false> {
  const { user, group } = owner;
  const octal = (bits: number): string => bits.toString(8).padStart(4, "0");
  const actual = stats.mode & 0o7777;
  return {
    mode: mode !== undefined && actual !== mode && `has the mode ${octal(actual)}; expected ${octal(mode)}`,
    owner: user !== undefined && stats.uid !== idOf(user) && `belongs to ${userName(stats.uid)}; expected ${user}`,
    group: group !== undefined && stats.gid !== groupId(group) && `has the group ${stats.gid}; expected ${group}`,
  };
}

function idOf(user: string): number {
  const id = /^\d+$/.test(user) ? Number(user) : userId(user);
  if (id === undefined) throw new Error(`/etc/passwd has no user "${user}"; create it, or give its number`);
  return id;
}

export async function checksumOf({ path, stats }: Match, signal: AbortSignal): Promise<string> {
  if (!stats.isFile()) throw new Error(`${path} is not a regular file, so it has no checksum`);
  const hash = (await import("node:crypto")).createHash("sha256");
  try {
    for await (const chunk of createReadStream(path)) {
      signal.throwIfAborted();
      hash.update(chunk);
    }
  } catch (error) {
    throw new Error(`cannot read ${path}: ${describeFileError(error)}`);
  }
  return hash.digest("hex");
}
