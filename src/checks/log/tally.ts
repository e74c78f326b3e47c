/** Which lines match, which of those are told now, and which are counted as repeats. */
import * as v from "valibot";
import { fullStopwatch } from "../../system/clock.ts";
import { filterWithinASecond } from "../../system/pattern.ts";
import { anyOf } from "../../text/patterns.ts";
import { fingerprint, plural, printable } from "../../text/text.ts";
import { hasPassed } from "../../time/duration.ts";
import { formatLocal } from "../../time/zone.ts";
import type { ProbeContext } from "../check-type.ts";

/** Takes whole new lines, a bounded batch at a time. */
export interface Sink {
  /** `origin` tells apart the files of a glob. */
  take(text: string, origin?: string): void;
  /** Whether the rest must be left for the next run. */
  isFull(): boolean;
}

/** What files and the journal have in common. */
export interface LogReading {
  /** JSON that says where the next reading starts. */
  position: unknown;
  isBaseline: boolean;
  trouble?: { status: "degraded" | "failed"; message: string };
  note?: string;
  /** News about the log itself, which no pattern filters. */
  warning?: string;
}

export const KindSchema = v.object({
  key: v.string(),
  /** Absent until a line of this kind has been shown. */
  toldAt: v.optional(v.number()),
  /** Lines that have not been told yet, and the first of them. */
  count: v.number(),
  line: v.string(),
});

type Kind = v.InferOutput<typeof KindSchema>;

/** Lines to tell. One without a `line` counts those that there was no room to tell apart. */
type CountedLine = Omit<Kind, "key">;

interface Rules {
  match?: RegExp[];
  ignore?: RegExp[];
  after_lines?: number;
}

interface Tally extends Sink {
  /** Tells at most so many kinds. The other lines that are due are `queued` for the next run. */
  close(most: number): { matches: number; entries: CountedLine[]; kinds: Kind[]; waiting: number; queued: number };
}

/** Of new kinds in one probe, and of kinds that are remembered. */
export const MOST_KINDS = 1000;
/** Of the timeout. A probe that ran into its deadline would lose its progress, and never get through a backlog. */
const SHARE_FOR_READING = 1 / 4;
const LINE_LENGTH = 500;
/** Of the lines after a match, these tell one traceback from another. The rest is whatever was logged next. */
const TRACEBACK = /^\s|^Caused by|^[\w.$]*(?:Error|Exception)\b/;

export function startTally(rules: Rules, known: Kind[], { now, cooldown, timeout, excerpt }: ProbeContext): Tally {
  const elapsed = fullStopwatch();
  const { match, ignore, after_lines = 0 } = rules;
  const isDue = ({ toldAt }: Kind): boolean => hasPassed(cooldown, toldAt, now);
  const kinds = new Map(known.filter((kind) => kind.count > 0 || !isDue(kind)).map((kind) => [kind.key, { ...kind }]));
  const room = kinds.size + MOST_KINDS;
  let [matches, unsorted] = [0, 0];
  /** A match, with the lines after it. More of those may come in the next batch. */
  let open: { line: string; after: string[]; prefix: string } | undefined;

  const finish = (): void => {
    if (!open) return;
    const { line, after, prefix } = open;
    open = undefined;
    const telling = [line, ...after.filter((next) => TRACEBACK.test(next))];
    const key = fingerprint(prefix + telling.map((text) => shapeOf(text.slice(0, 2 * LINE_LENGTH))).join("\n"));
    if (!kinds.has(key) && kinds.size < room) kinds.set(key, { key, count: 0, line: "" });
    const kind = kinds.get(key);
    if (!kind) unsorted++;
    // A copy, since a slice of a string keeps the whole batch in memory.
    else if (kind.count++ === 0)
      kind.line = structuredClone([prefix + line, ...after].map((text) => excerpt(text, LINE_LENGTH)).join("\n  "));
  };

  return {
    isFull: () => elapsed() > timeout * SHARE_FOR_READING,

    take(text, origin) {
      const prefix = origin ? `${origin}: ` : "";
      if (open?.prefix !== prefix) finish();
      // Colour codes go first, or `\bERROR` would miss a red one.
      const plain = text.split("\n").map(printable);
      const lines = plain.filter((line) => line.trim() !== "");
      const matching = filterWithinASecond(lines, match, ignore);
      const withContext = after_lines > 0 && (open !== undefined || matching.length > 0);
      let next = 0;
      for (const line of withContext ? filterWithinASecond(lines, undefined, ignore) : matching) {
        if (line === matching[next]) {
          finish();
          open = { line, after: [], prefix };
          next++;
        } else open?.after.push(line);
        if (open?.after.length === after_lines) finish();
      }
      matches += matching.length;
    },

    close(most) {
      finish();
      const all = [...kinds.values()];
      const due = all.filter((kind) => kind.count > 0 && isDue(kind)).sort((a, b) => (a.toldAt ?? 0) - (b.toldAt ?? 0));
      const told = new Set(due.slice(0, most));
      const next = all.map((kind) => (told.has(kind) ? { key: kind.key, toldAt: now, count: 0, line: "" } : kind));
      // A kind with nothing to tell is the first to be forgotten. The lines of any other are counted as it goes.
      const ranked = [...next.filter(({ count }) => count === 0), ...next.filter(({ count }) => count > 0)];
      const kept = ranked.slice(-MOST_KINDS);
      const unnamed = unsorted + countLines(ranked.slice(0, -MOST_KINDS));
      return {
        matches,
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

export function describeEntries(entries: CountedLine[], { zone }: ProbeContext): string {
  const describe = ({ line, count, toldAt }: CountedLine): string => {
    if (line === "") return `and ${plural(count, "more line")}`;
    const noted = (note: string): string => line.replace(/$/m, () => ` (${note})`);
    if (toldAt !== undefined) return noted(`${plural(count, "repeat")} since ${formatLocal(toldAt, zone)}`);
    return count > 1 ? noted(`and ${count - 1} more like it`) : line;
  };
  return entries.map(describe).join("\n");
}

/** Two lines are of one kind if only their times and ids differ. Any other number may be what the line is about. */
const TIMES = [
  /\b(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d\d?\b/,
  /\b\d\d?[-/ ](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-/ ]\d{4}:?/,
  /\b\d{4}[-/.]\d\d[-/.]\d\dT?|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\b\d{8}T\d{4,6}/,
  /\d\d?:\d\d(?::\d\d(?:[.,]\d+)?|\b)/,
  // The kernel's seconds since boot, Unix times, and durations.
  /\[ *\d+\.\d+\]|\b\d{10}\.\d+|\b\d+\.\d{3,}\b(?!\.)/,
  /\b\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?|mins?|minutes?|h|hours?)\b/,
];
const IDS = [
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  // Without "0x" it needs a digit, since "defaced" is a word.
  /\b0x[\da-f]{5,}|\b(?=[a-f]*\d)[\da-f]{7,}\b|\b(?=[a-z]*\d[a-z]+\d)[\da-z]{16,}\b/,
  /\b(?:\w*_id|[ptu]?id|(?:request|trace|span)-?id)["=: #]+[\w-]*\d[\w-]*/,
  /\b(?:job|task|request|req|session|thread|process|connection|conn|order|user|transaction)[ =:#-]+\d+\b/,
  // Process and connection numbers, as in sshd[812] and nginx's 7#7: *45.
  /(?<=\w)\[\d+\]|(?<![a-z])\d*[#*]\d+/,
  // A client's address. That of a server tells one fault from another.
  /(?:^|\b(?:from|by|client|rhost)[ :=]+)(?:\d+(?:\.\d+){3}|[\da-f]*:[\da-f]*:[\da-f:]+)(?::\d+| port \d+)?/,
  // A number that is joined to a name, as in db-0002, is a part of that name.
  /\b(?=\d{4})(?<![a-z]\w*(?:-\d+)*[-.#])\d{4,}\b/,
];
/** A number that would pass for an id, but is a code or a server's port. */
const CODE =
  /(\b(?:(?:error|err|errno|code|status|sqlstate)["=: #([]+|ORA-)(?:0x[\da-f]+|\d{1,6})(?![\w:]|[-/.]\d)|(?:\bport |[a-z]:|\.\d+:)\d{4}\b)/;
const VARYING = anyOf([CODE, ...TIMES, ...IDS], "gi");

/** Spaces count as one, since numbers are often padded with them. */
function shapeOf(line: string): string {
  return line.replace(VARYING, (_, code?: string) => code ?? "\0").replace(/\s{2,}/g, " ");
}
