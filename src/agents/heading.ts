/** Where a time may stand in a checklist. Anywhere else it is text, so a doubt never keeps a section back. */
import { readTimePhrase, type Term, termsOf } from "./time-phrase.ts";
import type { SectionTiming } from "./timing.ts";

const LONGEST_LINE = 300;
const FINAL_BRACKET = /[([]([^()[\]]*)[)\]]$/;
const LABELLED_BULLET = /^[-*+] +(?:\[ \] +)?([^:]+): +(.+)$/;

/** Without bold marks, emoji, a number before it, and a colon or hashes after it. */
function plain(line: string): string {
  if (line.length > LONGEST_LINE) return "";
  return line.replace(/[*`~]|\b_+|_+\b/g, "").replace(/^[^\p{L}\p{N}([]*(\d+[.)] )?|[^\p{L}\p{N})\]]+$/gu, "");
}

/** The whole heading, or the whole of its final bracket. */
export function readHeading(heading: string): SectionTiming | undefined {
  const text = plain(heading);
  return readTimePhrase(text) ?? readTimePhrase(FINAL_BRACKET.exec(text)?.[1] ?? "");
}

/** "- Email: every 30 minutes". It must start with how often, since "- Dentist: Monday 9 AM" only states a fact. */
export function readBullet(line: string): { label: string; timing: SectionTiming } | undefined {
  if (line.length > LONGEST_LINE || !line.includes(":")) return undefined;
  const [, label, time] = LABELLED_BULLET.exec(line.replace(/(?<!^)\*/g, "")) ?? [];
  if (!label || !time) return undefined;
  const [first] = termsOf(plain(time));
  const timing = first?.kind === "rate" || first?.text.startsWith("every ") ? readTimePhrase(plain(time)) : undefined;
  return timing && { label: plain(label), timing };
}

const ALWAYS = /\(always\)$|\bevery (heartbeat|run|time|check-?in)\b/i;
const HINT = /\bevery (few|couple|\d)|\b(business|office|work(ing)?) hours\b|\(\d+ ?(m|min|h|d)\)|\b(alle|cada) \d/i;
/** With one of these, the terms alone would say something else than the heading. */
const QUALIFIER = /\b(except|but|not|skip|unless|before|after|until|last|second|third|fourth|hours\))|[+]\d/i;

/** For a heading that was not read: what to say of it, if it seems to hold a time. */
export function adviseOn(heading: string): string | undefined {
  const text = plain(heading);
  const terms = termsOf(text);
  const isBracketed = ({ text: range }: Term): boolean => text.includes(`(${range})`);
  const isTime = (term: Term): boolean =>
    /^(clock|range)$/.test(term.kind)
      ? /:|m/.test(term.text) || (term.kind === "range" && isBracketed(term))
      : /^(rate|pace|days|part)$/.test(term.kind);
  if (ALWAYS.test(text) || !(terms.some(isTime) || HINT.test(text))) return undefined;
  const words = terms.filter((term) => isTime(term) || /^(zone|date)$/.test(term.kind)).map(({ text }) => text);
  const guess = [words, words.map(inDaytime)].map((some) => some.join(" ")).find(readTimePhrase);
  const bracket = guess && !QUALIFIER.test(text) ? `"(${guess})"` : 'a time such as "(every 2h, Mon-Fri 09:00-17:00)"';
  return `is sent on every check-in. To time it, end the heading with ${bracket}; if not, with "(always)"`;
}

/** "9:00-5:00" as it is most likely meant. */
function inDaytime(term: string): string {
  if (!/^[\d:-]+$/.test(term)) return term;
  let earliest = 7;
  return term.replace(/(\d+)(:\d\d)?/g, (_, written: string, minutes = ":00") => {
    const hour = Number(written) < earliest ? Number(written) + 12 : Number(written);
    earliest = hour;
    return `${hour}`.padStart(2, "0") + minutes;
  });
}
