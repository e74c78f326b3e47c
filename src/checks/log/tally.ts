/** Which matching lines are told now, and which are counted as repeats. */
import * as v from "valibot";
import { fingerprint, plural } from "../../text/text.ts";
import { hasPassed } from "../../time/duration.ts";
import { formatLocal } from "../../time/zone.ts";
import type { ProbeContext } from "../check-type.ts";
import { shapeOf } from "./shape.ts";

export const KindSchema = v.object({
  key: v.string(),
  /** Absent until a line of this kind has been shown. */
  toldAt: v.optional(v.number()),
  /** Lines that have not been told yet, and the first of them. */
  count: v.number(),
  line: v.string(),
});

type Kind = v.InferOutput<typeof KindSchema>;
type Context = Pick<ProbeContext, "now" | "zone" | "cooldown" | "excerpt">;

/** Lines to tell. One without a `line` counts those that there was no room to tell apart. */
type CountedLine = Omit<Kind, "key">;

/** A matching line, and the lines after it that are shown with it. */
export type Passage = [string, ...string[]];

interface Tally {
  add(passage: Passage, origin?: string): void;
  /** Tells at most so many kinds. The other lines that are due are `queued` for the next run. */
  close(most: number): { entries: CountedLine[]; kinds: Kind[]; waiting: number; queued: number };
}

/** Of new kinds in one probe, and of kinds that are remembered. */
export const MOST_KINDS = 1000;
const LINE_LENGTH = 500;
/** Of the lines after a match, these tell one traceback from another. The rest is whatever was logged next. */
const TRACEBACK = /^\s|^Caused by|^[\w.$]*(?:Error|Exception)\b/;

export function startTally(known: Kind[], { now, cooldown, excerpt }: Context): Tally {
  const isDue = ({ toldAt }: Kind): boolean => hasPassed(cooldown, toldAt, now);
  const kinds = new Map(known.filter((kind) => kind.count > 0 || !isDue(kind)).map((kind) => [kind.key, { ...kind }]));
  const room = kinds.size + MOST_KINDS;
  let unsorted = 0;

  return {
    add([line, ...after], origin) {
      const prefix = origin ? `${origin}: ` : "";
      const telling = [line, ...after.filter((next) => TRACEBACK.test(next))];
      const key = fingerprint(prefix + telling.map((text) => shapeOf(text.slice(0, 2 * LINE_LENGTH))).join("\n"));
      if (!kinds.has(key) && kinds.size < room) kinds.set(key, { key, count: 0, line: "" });
      const kind = kinds.get(key);
      if (!kind) unsorted++;
      else if (kind.count++ === 0) {
        const shown = [prefix + line, ...after].map((text) => excerpt(text, LINE_LENGTH));
        // A copy, since a slice of a string keeps the whole batch in memory.
        kind.line = structuredClone(shown.join("\n  "));
      }
    },

    close(most) {
      const all = [...kinds.values()];
      const due = all.filter((kind) => kind.count > 0 && isDue(kind)).sort((a, b) => (a.toldAt ?? 0) - (b.toldAt ?? 0));
      const told = new Set(due.slice(0, most));
      const next = all.map((kind) => (told.has(kind) ? { key: kind.key, toldAt: now, count: 0, line: "" } : kind));
      // A kind with nothing to tell is the first to be forgotten. The lines of any other are counted as it goes.
      const ranked = [...next.filter(({ count }) => count === 0), ...next.filter(({ count }) => count > 0)];
      const kept = ranked.slice(-MOST_KINDS);
      const unnamed = unsorted + countLines(ranked.slice(0, -MOST_KINDS));
      return {
        entries: unnamed > 0 ? [...told, { count: unnamed, line: "" }] : [...told],
        kinds: kept,
        waiting: countLines(kept.filter((kind) => !isDue(kind))),
        queued: countLines(kept.filter(isDue)),
      };
    },
  };
}

export function countLines(entries: { count: number }[]): number {
  return entries.reduce((sum, { count }) => sum + count, 0);
}

export function describeEntries(entries: CountedLine[], { zone }: Context): string {
  const describe = ({ line, count, toldAt }: CountedLine): string => {
    if (line === "") return `and ${plural(count, "more line")}`;
    const noted = (note: string): string => line.replace(/$/m, () => ` (${note})`);
    if (toldAt !== undefined) return noted(`${plural(count, "repeat")} since ${formatLocal(toldAt, zone)}`);
    return count > 1 ? noted(`and ${count - 1} more like it`) : line;
  };
  return entries.map(describe).join("\n");
}
