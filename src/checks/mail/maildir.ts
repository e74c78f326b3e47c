/** A Maildir on this host. Its files are only read: none is moved out of new/ or given a flag. */
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as v from "valibot";
import { describeFileError, isMissing, resolvePath } from "../../system/files.ts";
import { fingerprint } from "../../text/text.ts";
import {
  addPreviews,
  type Body,
  type Email,
  MOST_AT_ONCE,
  MOST_BODY_BYTES,
  type Provider,
  sendersOf,
} from "./provider.ts";

/** Mail from before `floor` is old. Of the rest, `seen` has each one's time by its id. */
const Position = v.object({ floor: v.number(), seen: v.record(v.string(), v.number()) });
/** So many of the newest are known by id, since files need not appear in the order of their times. */
const REMEMBERED = 200;

interface MailFile {
  id: string;
  path: string;
  /** Seconds. */
  time: number;
}

export const readMaildir: Provider = async (check, position, context) => {
  const last = v.is(Position, position) ? position : undefined;
  const files = await listMail(resolvePath(check.path ?? "", context.workspace), last?.floor ?? 0);
  if (!last) return { position: remember({ floor: 0, seen: {} }, files) };

  const arrivals: (Email & MailFile & { body?: Body })[] = [];
  for (const file of files.filter(({ id }) => !(id in last.seen)).slice(0, MOST_AT_ONCE)) {
    context.signal.throwIfAborted();
    const email = await readMail(file.path, Boolean(check.preview));
    if (email) arrivals.push({ ...email, ...file });
  }
  await addPreviews(arrivals, check, context, async ({ body }) => body ?? {});
  return { arrivals, position: remember(last, arrivals) };
};

function remember({ floor, seen }: v.InferOutput<typeof Position>, files: MailFile[]): unknown {
  const all = [...Object.entries(seen), ...files.map(({ id, time }) => [id, time] as const)];
  const next = all.map(([, time]) => time).sort((a, b) => b - a)[REMEMBERED] ?? floor;
  return { floor: next, seen: Object.fromEntries(all.filter(([, time]) => time >= next)) };
}

/** Oldest first. new/ is listed before cur/, so a mail that is moved meanwhile is not missed. */
async function listMail(folder: string, floor: number): Promise<MailFile[]> {
  const files = new Map<string, MailFile>();
  for (const part of ["new", "cur"]) {
    const entries = await readdir(join(folder, part), { withFileTypes: true }).catch((error) => {
      throw new Error(`cannot read the Maildir ${folder}: ${part}/: ${describeFileError(error)}`);
    });
    for (const { name } of entries.filter((entry) => entry.isFile() && !entry.name.startsWith("."))) {
      const path = join(folder, part, name);
      // As a rule a name starts with the time of delivery. Mail programs change only what follows a comma or colon.
      const time = Number(/^\d{10}(?!\d)/.exec(name)?.[0] ?? ((await stat(path).catch(() => {}))?.mtimeMs ?? 0) / 1000);
      if (time < floor) continue;
      const id = fingerprint(name.replace(/[,:].*/s, ""));
      files.set(id, { id, path, time });
    }
  }
  return [...files.values()].sort((a, b) => a.time - b.time);
}

/** Nothing, if the file has just been renamed: the next run finds it. */
async function readMail(path: string, withBody: boolean): Promise<(Email & { body?: Body }) | undefined> {
  const { default: PostalMime } = await import("postal-mime");
  try {
    const bytes = await buffer(createReadStream(path, { end: MOST_BODY_BYTES }));
    const { from, subject = "", text, html } = await PostalMime.parse(bytes);
    return { ...sendersOf(from ? (from.group ?? [from]) : []), subject, body: withBody ? { text, html } : undefined };
  } catch (error) {
    if (isMissing(error)) return undefined;
    return { from: "", subject: `(cannot read ${path}: ${describeFileError(error)})`, isUnreadable: true };
  }
}
