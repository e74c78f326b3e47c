/** Dates in a task that has no marker. They count only if no line of the task has one. */
import type { Zone } from "../../time/zone.ts";
import { readDueDate } from "./due-date.ts";
import { LONGEST_DATE, type Markers } from "./due-markers.ts";

const BY = /(?<![\p{L}\p{N}/_-])(?:by|before|no later than) (?:the )?[*_`[]*/giu;
const MONTH = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
/** A day that is named in part. "by" also stands before names and amounts: "by April Jones", "by 3rd party". */
const PARTIAL_DAYS = [
  String.raw`(?:${MONTH}|\d\d?(?:st|nd|rd|th)|mon|tue|wed|thu|fri|sat|sun)(?! ?\p{L})`,
  String.raw`\d\d?(?:st|nd|rd|th)? (?:of )?${MONTH}|\d\d?/\d|\d{4}-\d`,
  "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
  String.raw`(?:to(?:day|night|morrow)|(?:next|this|end of(?: the)?) (?:week|month|year|${MONTH})|eo[dwm]|q[1-4])\b`,
];
const MEANS_A_DAY = new RegExp(`^(?:${PARTIAL_DAYS.join("|")})`, "iu");
/** As in "before 3.10.12". */
const VERSION = /^(?!\d\d\.\d\d\.)\d+\.\d+\.\d\d?(?!\d)/;
const YEAR = String.raw`20\d\d`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|\.)?`;
const DATES = [
  String.raw`${YEAR}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?[-/.]\d\d?[-/.]${YEAR}`,
  String.raw`[0-3]?\d/[0-3]?\d/\d\d|[0-3]\d\.[01]\d\.\d\d`,
  String.raw`${YEAR}[年년] ?\d\d?[月월] ?\d\d?`,
  `${MONTH} ${DAY}(?:,? ${YEAR})?`,
  // "2 may fail" is no date.
  String.raw`${DAY}(?: of)?[ -](?!may [a-z])${MONTH}(?:,?[ -](?:20)?\d\d)?`,
  // German and its neighbours, whatever the month is called.
  String.raw`\d\d?\. [a-zà-ž]{3,10} ${YEAR}`,
];
/** Not a part of a path, a URL or a name. */
const DATE = new RegExp(String.raw`(?<![\w/.=#]|\w-)(?:${DATES.join("|")})(?![\d/_]|[.-]\w)`, "gi");
/** What says that the date after it is no deadline. */
const OTHER_MEANING =
  /(?:[⏳⌛🛫➕✅❌]\ufe0f?|\b(?:t|start(?:s|ed)?|scheduled|created|added|updated|opened|sent|asked|done|since|from|after|(?<!end )of|dated)(?: on)?)[\s:([*_]*$/iu;

/** "by DATE" is a deadline. In a task with a box, any other date is reported, since it may be one. */
export function readLooseDates(text: string, hasBox: boolean, zone: Zone): Omit<Markers, "leads"> | undefined {
  for (const { 0: opening, index } of text.matchAll(BY)) {
    const start = index + opening.length;
    const after = text.slice(start, start + LONGEST_DATE);
    if (VERSION.test(after)) continue;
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
