/** The deadlines on one line of a task file: its markers, and the dates that have none. */
import { anyOf } from "../../text/patterns.ts";
import type { Zone } from "../../time/zone.ts";
import { type DueDate, readDueDate } from "./due-date.ts";

export interface BadMarker {
  marker: string;
  /** Finishes a sentence that begins with the marker. */
  fault: string;
}

export interface Markers {
  dates: DueDate[];
  bad: BadMarker[];
  /** The line without its markers. */
  rest: string;
  /** Whether the line begins with a marker. */
  leads: boolean;
}

const TAG = /(?<![\p{L}\p{N}])@(?:due|deadline)(?:\s?\(|:|(?=\s+\d))/u;
const MONTH = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
/** It also fits most other languages' names. */
const MONTH_START = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
/** Enough of a date to show that a deadline is meant, whether or not it can be read. */
const LIKE_A_DATE = [
  String.raw`[<[]?\d{1,4}[-/.]\d`,
  String.raw`\d\d?(?:(?:st|nd|rd|th)\b| (?:of )?${MONTH_START})`,
  String.raw`${MONTH_START}[a-z]{0,6}\.?,? \d`,
  // "may" is also a verb.
  "january|february|march|april|june|july|august|september|october|november|december",
  String.raw`(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day|\b)`,
  String.raw`to(?:day|night|morrow)|(?:next|this) (?:week|month|year)|end of|eo[dwm]\b|q[1-4]\b`,
  String.raw`(?:in|within) \w+ (?:hour|day|week|month)`,
].join("|");
/** Not the end of "overdue:", nor of a URL's path. */
const WORD = new RegExp(
  String.raw`[([]?(?<![\p{L}\p{N}/@_-])[*_]{0,2}(?:due(?:[ _-]?date)?|deadline)[*_]{0,2}` +
    String.raw`(?:\s?::?|(?: (?:is|by|on|at|before|until|[-–—→]))*(?:\s?=\s?| )(?=${LIKE_A_DATE}))`,
  "u",
);
const EMOJI = /(?<emoji>📅|📆|🗓)\ufe0f?/u;
/** What may wrap a date: emphasis, code marks, or the brackets of a link to a daily note. */
const MARKER = new RegExp(`(?:${anyOf([TAG, WORD, EMOJI]).source})[\\s*_\`[<]*`, "giu");
/** After the date, org-mode may have a repeat and a warning time. */
const ORG_CLOSING = /^[^<>]*>/;
const CLOSING = /^[*_`]*(?:\]\])?(?:\s?[)\]])?[*_`]*/;
const UP_TO_NEXT_TAG = /^(?:(?!\s[@#+]|due:)[^()[\]\p{Extended_Pictographic}])*[)\]]?/iu;
/** Longer than any date, so that a line full of markers costs no more than its length. */
const LONGEST_DATE = 80;

export function hasMarker(text: string): boolean {
  return text.search(MARKER) !== -1;
}

export function readMarkers(text: string, zone: Zone): Markers {
  const found: Markers = { dates: [], bad: [], rest: "", leads: false };
  let taken = 0;
  for (const { 0: opening, index, groups } of text.matchAll(MARKER)) {
    if (index < taken) continue;
    const leads = index <= 2 && /^[*_`]*$/.test(text.slice(0, index));
    const after = text.slice(index + opening.length, index + opening.length + LONGEST_DATE);
    const date = readDueDate(after, zone);
    let length: number;
    if ("fault" in date) {
      const isDecoration = groups?.emoji !== undefined && leads && !/^\d|\d{4}/.test(after);
      const isExample = text[index - 1] === "`";
      const isAmount = !opening.startsWith("@") && /^\p{Sc}/u.test(after);
      if (isDecoration || isExample || isAmount) continue;
      length = UP_TO_NEXT_TAG.exec(after)?.[0].length ?? 0;
      found.bad.push({ marker: opening + after.slice(0, length), fault: date.fault });
    } else {
      length =
        date.length + ((opening.endsWith("<") ? ORG_CLOSING : CLOSING).exec(after.slice(date.length))?.[0].length ?? 0);
      found.dates.push({ due: date.due, timed: date.timed });
    }
    found.leads ||= leads;
    found.rest += text.slice(taken, index);
    taken = index + opening.length + length;
  }
  found.rest += text.slice(taken);
  if (taken === 0 && /(?<![\w`/-])deadline(?![\w`/-])/i.test(text) && /\b\d{4}-\d\d-\d\d\b/.test(text))
    found.bad.push({ marker: text, fault: "seems to name a deadline: write it as @due(2031-04-05)" });
  return found;
}

const BY = /(?<![\p{L}\p{N}/_-])(?:by|before|no later than) (?:the )?[*_`[]*/giu;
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

/** For a task with no marker on any line. "by DATE" is a deadline. Beside a box, any other date may be one. */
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
    const fault = 'may be a deadline: put "due:" before it, or "from" if it is none';
    return { dates: [], bad: [{ marker, fault }], rest: text };
  }
  return undefined;
}
