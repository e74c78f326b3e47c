/** The deadline markers on one line of a task file. */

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
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
/** Enough of a date to show that a deadline is meant, whether or not it can be read. */
const LIKE_A_DATE = [
  String.raw`[<[]?\d{1,4}[-/.]\d`,
  String.raw`\d\d?(?:(?:st|nd|rd|th)\b| (?:of )?${MONTH})`,
  String.raw`${MONTH}[a-z]{0,6}\.?,? \d`,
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
export const LONGEST_DATE = 80;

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
