/** A unit's new lines, through `journalctl`. The position is the cursor of the last entry that was read. */

import { StringDecoder } from "node:string_decoder";
import * as v from "valibot";
import { runProgram } from "../../system/command.ts";
import { parseJson } from "../../text/json.ts";
import { isGlob } from "../../text/patterns.ts";
import type { ProbeContext } from "../check-type.ts";
import { runTool, toolError } from "../host/run-tool.ts";
import { systemctl } from "../host/systemctl.ts";
import type { LogReading, Sink } from "./tally.ts";

const PositionSchema = v.object({
  /** Absent while the unit has logged nothing. */
  cursor: v.optional(v.string()),
  /** The last boots that have been read to their end. Absent if the unit's name has never been resolved. */
  boots: v.optional(v.array(v.string())),
});
const EntrySchema = v.object({ __CURSOR: v.string(), MESSAGE: v.optional(v.unknown()) });
type Entry = v.InferOutput<typeof EntrySchema>;

const MOST_BOOTS = 10;

export async function readJournal(unit: string, memo: unknown, sink: Sink, context: ProbeContext): Promise<LogReading> {
  const { filter, owner, isPlain } = await resolveUnit(unit, context);
  await requireAccess(owner === "user", context);
  const last = v.is(PositionSchema, memo) ? memo : undefined;
  // Under a name that the journal does not use, the lack of a cursor does not say that all entries are new.
  const isBaseline = !last || (!last.cursor && !last.boots && !isPlain);
  const start = last?.cursor;
  const boots = new Set(last?.boots);
  let [cursor, isCutShort] = [start, false];

  const read = (args: string[], isWanted: (boot: string) => boolean): Promise<void> =>
    query([...filter, ...args], context, (entries) => {
      const unread = entries.filter(({ __CURSOR }) => __CURSOR !== start && isWanted(bootOf(__CURSOR)));
      sink.take(unread.map(({ MESSAGE }) => textOf(MESSAGE)).join("\n"));
      cursor = unread.at(-1)?.__CURSOR ?? cursor;
      isCutShort = unread.length > 0 && sink.isFull();
      return !isCutShort;
    });
  const newest = async (...args: string[]): Promise<string | undefined> => {
    let found: string | undefined;
    await query([...filter, ...args, "--lines=1"], context, (entries) => {
      found = entries.at(-1)?.__CURSOR ?? found;
      return true;
    });
    return found;
  };

  // Across boots the journal seeks by the wall clock, which may have gone back. So this boot is read by itself.
  const latest = await newest("--boot");
  const thisBoot = latest && bootOf(latest);
  // Not --after-cursor: where the cursor's own entry has expired, systemd 252 skips a new one in its place.
  const from = start ? [`--cursor=${start}`] : [];
  if (isBaseline) cursor = latest ?? (await newest());
  else if (start && bootOf(start) === thisBoot) {
    if (latest !== start) await read(["--boot", ...from], () => true);
  } else {
    await read(from, (boot) => boot !== thisBoot && !boots.has(boot));
    if (thisBoot && !isCutShort) await read(["--boot"], () => true);
    if (start && cursor && bootOf(cursor) !== bootOf(start)) boots.add(bootOf(start));
  }

  const reading = { position: { cursor, boots: [...boots].slice(-MOST_BOOTS) }, isBaseline };
  if (isCutShort) return { ...reading, note: "more is left for the next run" };
  if (cursor) return reading;
  if (owner === "system" || owner === "user") return { ...reading, note: "it has no entry of that unit yet" };
  const message = `the journal has no entry of ${unit}, and systemd ${owner === "none" ? "has no such unit" : "does not say that it exists"}`;
  return { ...reading, trouble: { status: owner === "none" ? "failed" : "degraded", message } };
}

/** Hands on the entries in batches, until `take` declines more. */
async function query(args: string[], context: ProbeContext, take: (entries: Entry[]) => boolean): Promise<void> {
  const { env, signal } = context;
  const decoder = new StringDecoder();
  let [unfinished, wantsMore] = ["", true];
  const stream = (chunk: Buffer): boolean => {
    const rows = decoder.write(chunk).split("\n");
    rows[0] = unfinished + rows[0];
    unfinished = rows.pop() ?? "";
    wantsMore = take(rows.map(parseJson).filter((entry) => v.is(EntrySchema, entry)));
    return wantsMore;
  };
  const format = ["--output=json", "--output-fields=MESSAGE", "--all", "--no-pager"];
  const finished = await runProgram("journalctl", [...args, ...format], { cwd: "/", env, signal, stream });
  if (finished.exitCode !== 0 && wantsMore) throw toolError("journalctl", finished, context);
}

function bootOf(cursor: string): string {
  return /(?:^|;)b=(\w+)/.exec(cursor)?.[1] ?? "";
}

interface Unit {
  owner: "system" | "user" | "none" | "unknown";
  /** The arguments that select its entries. */
  filter: string[];
  /** Whether it is neither an alias nor a user's unit. */
  isPlain: boolean;
}

/** The journal files entries under a unit's real name, and journalctl resolves no alias. */
async function resolveUnit(unit: string, context: ProbeContext): Promise<Unit> {
  let isUnknownToSystemd = false;
  for (const owner of isGlob(unit) ? [] : (["system", "user"] as const)) {
    const manager = { ...context, user: owner === "user" };
    const stdout = await systemctl(manager, "show", "--property=Id,LoadState", "--", unit).catch(() => "");
    const id = /^Id=(.+)/m.exec(stdout)?.[1];
    if (!id) continue;
    if (/^LoadState=not-found/m.test(stdout)) isUnknownToSystemd = true;
    else {
      const isPlain = owner === "system" && [unit, `${unit}.service`].includes(id);
      return { owner, filter: [`${owner === "user" ? "--user-unit" : "--unit"}=${id}`], isPlain };
    }
  }
  // A transient unit has entries though systemd has forgotten it. journalctl joins the two filters with "or".
  const filter = [`--unit=${unit}`, `--user-unit=${unit}`];
  return { owner: isUnknownToSystemd ? "none" : "unknown", filter, isPlain: true };
}

/** journalctl exits 0 when it cannot see the unit's entries. It only gives a hint, and none with `--output=json`. */
async function requireAccess(isOwnUnit: boolean, context: ProbeContext): Promise<void> {
  const { stderr } = await runTool("journalctl", ["--lines=0", "--no-pager"], context);
  if (stderr.includes("insufficient permissions") || (!isOwnUnit && stderr.includes("not seeing messages")))
    throw new Error("this user may not read the system's journal: add it to the group systemd-journal");
  if (stderr.includes("No journal files were found")) throw new Error("this host has no journal files");
}

/** A field that is not plain UTF-8 comes as a list of bytes, and one that an entry has twice as a list of values. */
function textOf(field: unknown): string {
  if (!Array.isArray(field)) return typeof field === "string" ? field : "";
  return typeof field[0] === "number" ? Buffer.from(field).toString() : field.map(textOf).join("\n");
}
