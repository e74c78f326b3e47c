import * as v from "valibot";
import { number, oneOrMore, optional, parsed, text } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { fingerprint, plural } from "../text/text.ts";
import { elapsed, formatDuration, MINUTE, parseDuration } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { countLines, describeEntries, KindSchema, MOST_KINDS, startTally } from "./log/tally.ts";

const PlaceSchema = v.object({ source: v.string(), position: v.optional(v.unknown()) });
const MemoSchema = v.object({
  ...PlaceSchema.entries,
  kinds: v.array(KindSchema),
  /** Where it was under its earlier paths or units, the latest first. One of them may come back, as after a typo. */
  earlier: v.optional(v.array(PlaceSchema)),
  /** For `fail_on`. A line counts from the run that read it. */
  hits: v.optional(v.array(v.object({ at: v.number(), count: v.number() }))),
});

const MOST_NAMED = 50;
const MOST_EARLIER = 3;

export const log = defineCheck({
  type: "log",
  summary: "Sends the new lines of a log file or the journal",
  pool: "local",
  timeout: MINUTE,
  makesNews: () => true,
  keys: {
    path: optional(text("The log file, or a glob.")),
    unit: optional(text("The systemd unit whose journal to read.")),
    match: optional(
      oneOrMore(parsed(text("Regular expressions. A line must match at least one. Default: any line."), toPattern)),
    ),
    ignore: optional(oneOrMore(parsed(text("Regular expressions for lines to leave out."), toPattern))),
    after_lines: optional(number("How many lines after a match to show with it.", { max: 100, whole: true })),
    fail_on: optional(parsed(text('The rate of matching lines that fails the check, such as "5 in 10m".'), toRate)),
  },

  conflict({ path, unit }) {
    if (path && unit) return { key: "unit", message: '"path" and "unit" cannot both be set' };
    return path || unit ? undefined : { key: "path", message: 'it needs a "path" or a "unit"' };
  },

  programs: ({ unit }) => (unit ? ["journalctl"] : []),

  async probe({ path = "", unit, match, ignore, after_lines = 0, fail_on }, context) {
    const source = fingerprint(JSON.stringify([path, unit]));
    const last = v.is(MemoSchema, context.memo) ? context.memo : undefined;
    const places = last ? [{ source: last.source, position: last.position }, ...(last.earlier ?? [])] : [];
    const own = places.find((place) => place.source === source);
    const since = places.slice(0, own && places.indexOf(own)).map(({ position }) => position);
    const tally = startTally({ match, ignore, after_lines }, last?.kinds ?? [], context);
    const { position, isBaseline, trouble, note, warning } = unit
      ? await (await import("./log/journal.ts")).readJournal(unit, own?.position, tally, context)
      : await (await import("./log/files.ts")).readFiles(path, own?.position, since, tally, context);

    // People get a short notice, but a trigger or an agent must see at once all that it passes judgement on.
    const most = context.valueIsWatched ? MOST_KINDS : Math.max(5, Math.floor(MOST_NAMED / (1 + after_lines)));
    const { matches, entries, kinds, waiting, queued } = tally.close(most);
    const where = unit ? `the journal of ${unit}` : path;
    const allHits = [...(last?.hits ?? []), { at: context.now, count: matches }];
    const hits = fail_on && allHits.filter(({ at, count }) => count > 0 && elapsed(at, context.now) < fail_on.period);
    const total = countLines(hits ?? []);
    const excess =
      fail_on &&
      total >= fail_on.lines &&
      `${plural(total, "matching line")} in ${formatDuration(fail_on.period)} (fails at ${fail_on.lines})`;
    const count = countLines(entries);
    const found = `${count === 0 ? "no new lines" : plural(count, "new line")} in ${where}`;
    const calm = isBaseline && count === 0 ? `took a baseline of ${where}; lines written after it are news` : found;
    const rest = queued > 0 && `the next run sends ${plural(queued, "more line")}`;
    const message = [
      excess && `${where} has ${excess}`,
      trouble?.message ?? (!excess && calm),
      rest,
      waiting > 0 && `${plural(waiting, "repeat")} will be reported after the cooldown`,
      note,
    ];
    const lines = count > 0 && `${found}:\n${describeEntries(entries, context)}`;
    const list = [lines, rest, warning].filter(Boolean).join("\n");
    const earlier = places.filter((place) => place !== own).slice(0, MOST_EARLIER);
    return {
      status: excess ? "failed" : (trouble?.status ?? "ok"),
      message: message.filter(Boolean).join("; "),
      proves: matches > 0 ? "failure" : "nothing",
      value: list,
      news: list || undefined,
      details: { count, repeats_waiting: waiting },
      memo: { source, position, kinds, earlier, hits },
    };
  },
});

/** JavaScript has no `(?i)`, which is how most other tools are told to ignore case. */
function toPattern(written: string): RegExp {
  // Each of these is a valid pattern that never matches what was meant.
  if (written.includes("\b")) throw new InputError("must be in single quotes: in double quotes, \\b is a backspace");
  const foreign = written
    .match(/\[:[a-z]+:\]|\\[pP]\{\w+\}|\\./g)
    ?.find((token) => /^(\[|\\[AZz]|\\[pP]\{)/.test(token));
  if (foreign) throw new InputError(`must not have ${foreign}, which is not supported: use ^, $, \\d, \\s or [a-z]`);

  const source = written.replace(/^\(\?i\)/, "");
  try {
    // A leading `.*` changes no answer, but costs a long line the square of its length.
    return new RegExp(source.replace(/^\.\*(?![?*+{])/, ""), source === written ? "" : "i");
  } catch (error) {
    throw new InputError(`must be a valid regular expression (${`${error}`.split(": ").at(-1)?.toLowerCase()})`);
  }
}

function toRate(written: string): { lines: number; period: number } {
  const [, lines, time] = /^\s*([1-9]\d*) +in +(\d.*[a-z])\s*$/i.exec(written) ?? [];
  const period = time ? parseDuration(time) : 0;
  if (period <= 0) throw new InputError('must be a number of lines and a duration, such as "5 in 10m"');
  return { lines: Number(lines), period };
}
