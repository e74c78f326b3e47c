/** Dates in a task that has no marker. They count only if no line of the task has one. */
import type { Zone } from "../../time/zone.ts";
import { readDueDate } from "./due-date.ts";
import { LIKE_A_DATE, LONGEST_DATE, type Markers } from "./due-markers.ts";

const BY = /(?<![\p{L}\p{N}/_-])(?:by|before|no later than) (?:the )?[*_`[]*/giu;
/** "by" also stands before a name, an amount or a version: "by April Jones", "by 1.5". */
const MEANS_A_DAY = new RegExp(
  String.raw`^(?!\d+\.\d+(?![.\d])|\p{L}+ (?!\d|at\b|of\b|week|month|year|morning|noon|evening)\p{L})(?:${LIKE_A_DATE})`,
  "iu",
);
const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const YEAR = String.raw`20\d\d`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|\.)?`;
const WHOLE_DATES = [
  String.raw`${YEAR}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?[-/.]\d\d?[-/.]${YEAR}`,
  String.raw`\d\d?/\d\d?/\d\d`,
  `${MONTH} ${DAY},? ${YEAR}`,
  `${DAY}(?: of)?[ -]${MONTH},?[ -](?:20)?\\d\\d`,
];
/** Not a part of a path, a URL or a name. */
const DATE = new RegExp(String.raw`(?<![\w/.=#-])(?:${WHOLE_DATES.join("|")})(?![\d/_]|[.-]\w)`, "gi");
/** What says that the date after it is no deadline. */
const OTHER_MEANING =
  /(?:[⏳⌛🛫➕✅❌]\ufe0f?|\b(?:t|start(?:s|ed)?|scheduled|created|added|updated|opened|sent|asked|done|since|from|after|of|dated)(?: on)?)[\s:([*_]*$/iu;

/** "by DATE" is a deadline. In a task with a box, any other date is reported, since it may be one. */
export function readLooseDates(text: string, hasBox: boolean, zone: Zone): Omit<Markers, "leads"> | undefined {
  for (const { 0: opening, index } of text.matchAll(BY)) {
    const start = index + opening.length;
    const after = text.slice(start, start + LONGEST_DATE);
    const date = readDueDate(after, zone);
    if ("fault" in date) {
      if (hasBox && MEANS_A_DAY.test(after))
        return { dates: [], bad: [{ marker: opening + after, fault: date.fault }], rest: text };
      continue;
    }
    const tail = text.slice(start + date.length, start + date.length + LONGEST_DATE);
    // Without a box, a sentence that goes on after its date is more likely a note than a task.
    if (!hasBox && /^\W*\s\p{L}/u.test(tail)) continue;
    const rest = text.slice(0, index) + text.slice(start + date.length).replace(/^[*_`\]]+/, "");
    return { dates: [{ due: date.due, timed: date.timed }], bad: [], rest };
  }
  if (!hasBox) return undefined;
  for (const { 0: marker, index } of text.matchAll(DATE)) {
    if (OTHER_MEANING.test(text.slice(Math.max(0, index - 20), index))) continue;
    const fault = 'may be a deadline: put "due" before it, or "from" if it is none';
    return { dates: [], bad: [{ marker, fault }], rest: text };
  }
  return undefined;
}
