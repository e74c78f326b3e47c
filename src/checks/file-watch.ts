import { createReadStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { median } from "../core/model/measure.ts";
import { flag, number, optional, parsed, size, text, textOrNumber } from "../schema/fields.ts";
import { groupId, userId, userName } from "../system/accounts.ts";
import { resolvePath } from "../system/files.ts";
import { InputError } from "../text/errors.ts";
import { isTable } from "../text/json.ts";
import { formatSize } from "../text/size.ts";
import { CLOCK_TOLERANCE, formatAge, formatDuration, HOUR, MINUTE, SECOND } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { cannot, findPaths, inspect, type Match, splitGlob } from "./files.ts";

const SIZES_KEPT = 7;
/** A file that grows within this time is still the same backup. */
const ONE_WRITING = 10 * MINUTE;
const JUST_CHANGED = 10 * SECOND;

/** The times and sizes of the files that passed, oldest first. One that failed never becomes the usual. */
const Memo = v.object({ limit: v.number(), sizes: v.array(v.tuple([v.number(), v.number()])) });
type Memo = v.InferOutput<typeof Memo>;

export const fileWatch = defineCheck({
  type: "file-watch",
  summary: "A file exists, is fresh and is big enough",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    path: text("The file. With a glob, the newest match counts."),
    max_age_hours: optional(number("Fail when it was last changed longer ago than this.")),
    min_size: optional(size('Fail when it is smaller than this: bytes, or a size such as "10 MB".')),
    max_size: optional(size("Fail when it is larger than this.")),
    max_shrink: optional(parsed(text('Fail when it is this much smaller than usual, such as "50%".'), parsePercent)),
    mode: optional(parsed(text('Fail unless it has exactly these permissions, such as "0644".'), parseMode)),
    owner: optional(
      parsed(textOrNumber('Fail unless it belongs to this "user", "user:group" or ":group".'), parseOwner),
    ),
    checksum: optional(flag("Send a notice when its content changes.")),
  },
  conflict: ({ min_size = 0, max_size = Infinity }) =>
    min_size > max_size ? { key: "min_size", message: '"min_size" must not be above "max_size"' } : undefined,
  makesNews: ({ checksum }) => checksum === true,

  async probe(check, context) {
    const { path, max_age_hours = Infinity, min_size = 0, max_size = Infinity, max_shrink, mode, owner = {} } = check;
    const rooted = await liesUnderWorkspace(path, context);
    const pattern = rooted ? join(".", path) : path;
    const [newest, ...older] = (await findPaths(pattern, context)).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    if (!newest) return { status: "failed", message: `no file found at ${resolvePath(pattern, context.workspace)}` };

    const { size, mtimeMs, uid, gid } = newest.stats;
    const age = context.now - mtimeMs;
    const maxAge = max_age_hours * HOUR;
    // The memo is kept under the path, since an edit may point the check at other files.
    const last = isTable(context.memo) && context.memo.path === path ? context.memo : {};
    const shrink = max_shrink ? await judgeShrink(newest, older, max_shrink, last.shrink, context) : undefined;
    const sha256 = check.checksum ? await checksumOf(newest, context.signal) : undefined;
    const hasChanged = sha256 !== undefined && typeof last.sha256 === "string" && sha256 !== last.sha256;
    const seen = {
      value: formatUtc(mtimeMs),
      measure: { amount: size, unit: "B" },
      details: { path: newest.path, size, modified: formatUtc(mtimeMs), ...(sha256 && { sha256 }) },
      ...((shrink ?? sha256) && { memo: { path, shrink: shrink?.memo, sha256 } }),
      ...(hasChanged && { news: `The content of ${newest.path} has changed. Its SHA-256 is now ${sha256}.` }),
    };
    const [{ user, group }, bits] = [owner, newest.stats.mode & 0o7777];
    const faults = [
      age < -CLOCK_TOLERANCE && `is dated ${formatDuration(-age)} in the future`,
      age > maxAge && `is ${formatDuration(age)} old; expected at most ${formatDuration(maxAge)}`,
      (size < min_size && `has a size of ${formatSize(size)}; expected at least ${formatSize(min_size)}`) ||
        (size > max_size && `has a size of ${formatSize(size)}; expected at most ${formatSize(max_size)}`) ||
        shrink?.fault,
      mode !== undefined && bits !== mode && `has the mode ${octal(bits)}; expected ${octal(mode)}`,
      user && uid !== idOf(user) && `belongs to ${userName(uid)}; expected ${user}`,
      group && gid !== groupId(group) && `has the group ${gid}; expected ${group}`,
    ].filter(Boolean);
    if (faults.length > 0) return { ...seen, status: "failed", message: `${newest.path} ${faults.join(". It ")}` };
    const message = `${newest.path} changed ${formatAge(Math.max(0, age))}, ${formatSize(size)}`;
    if (!shrink?.isGrowing) return { ...seen, status: "ok", message };
    return {
      ...seen,
      measure: undefined,
      status: "ok",
      message: `${newest.path} is being written`,
      inconclusive: true,
    };
  },
});

/**
 * A workspace may mirror another machine's files, which a path then names from that root. The folder decides and not the
 * file, so that this host's file never stands in for a copy that is missing.
 */
async function liesUnderWorkspace(path: string, { workspace, workspaceIsSet }: ProbeContext): Promise<boolean> {
  if (!workspaceIsSet || !path.startsWith("/")) return false;
  const { folder } = splitGlob(path, workspace);
  return (await inspect(join(workspace, folder))) !== undefined || (await inspect(folder)) === undefined;
}

function parsePercent(written: string): number {
  const percent = Number(/^\s*(\d+(?:\.\d+)?) ?%\s*$/.exec(written)?.[1]);
  if (!(percent > 0 && percent < 100)) throw new InputError('must be a share above 0% and under 100%, such as "50%"');
  return percent;
}

/** `older` are the glob's other matches, newest first. They stand in for a memo. Another limit starts afresh. */
async function judgeShrink(
  newest: Match,
  older: Match[],
  limit: number,
  stored: unknown,
  context: ProbeContext,
): Promise<{ fault?: string; isGrowing?: boolean; memo: Memo }> {
  const entryOf = ({ stats }: Match): [number, number] => [Math.round(stats.mtimeMs), stats.size];
  const found = { limit, sizes: older.slice(0, SIZES_KEPT).reverse().map(entryOf) };
  const memo = !v.is(Memo, stored) ? found : stored.limit === limit ? stored : { limit, sizes: [] };
  const [changed, size] = entryOf(newest);
  const usual = median(memo.sizes.map(([, size]) => size)) ?? 0;
  const shrink = (100 * (usual - size)) / usual;
  if (shrink >= limit) {
    if (await isGrowing(newest, context)) return { isGrowing: true, memo };
    const seen = `has a size of ${formatSize(size)}, ${Math.floor(shrink)}% less than the usual ${formatSize(usual)}`;
    return { fault: `${seen}; expected it to shrink by under ${limit}%`, memo };
  }
  const others = memo.sizes.filter(([at, then]) => Math.abs(changed - at) > ONE_WRITING || then > size);
  return { memo: { limit, sizes: [...others, entryOf(newest)].slice(-SIZES_KEPT) } };
}

async function isGrowing({ path, stats }: Match, { now, signal }: ProbeContext): Promise<boolean> {
  if (Math.abs(now - stats.mtimeMs) > JUST_CHANGED) return false;
  await sleep(SECOND, undefined, { signal });
  return ((await inspect(path))?.stats.size ?? 0) > stats.size;
}

function parseMode(mode: string): number {
  if (!/^0?[0-7]{3,4}$/.test(mode)) throw new InputError('must be octal digits, such as "0644"');
  return Number.parseInt(mode, 8);
}

function parseOwner(owner: string): { user?: string; group?: string } {
  const [, user, group] = /^([^:\s]+)?(?::([^:\s]+))?$/.exec(owner) ?? [];
  if (!user && !group) throw new InputError('must be "user", "user:group" or ":group"');
  return { user, group };
}

function octal(bits: number): string {
  return bits.toString(8).padStart(4, "0");
}

function idOf(user: string): number {
  const id = /^\d+$/.test(user) ? Number(user) : userId(user);
  if (id === undefined) throw new Error(`/etc/passwd has no user "${user}"; create it, or give its number`);
  return id;
}

async function checksumOf({ path, stats }: Match, signal: AbortSignal): Promise<string> {
  if (!stats.isFile()) throw new Error(`${path} is not a regular file, so it has no checksum`);
  const [{ createHash }, { pipeline }] = await Promise.all([import("node:crypto"), import("node:stream/promises")]);
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash.setEncoding("hex"), { signal }).catch(cannot(`read ${path}`));
  return hash.read();
}
