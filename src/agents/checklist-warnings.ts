import { describeFileError, isMissing, readTextSync } from "../system/files.ts";
import type { Redact } from "../system/redact.ts";
import { LIMITS } from "../text/limits.ts";
import { anyOf } from "../text/patterns.ts";
import { cut, listSome, oneLine } from "../text/text.ts";
import { DAY, HOUR, MINUTE } from "../time/duration.ts";
import { formatWindows, inWindows, type Window } from "../time/window.ts";
import { offsetAt, toWall, type Zone, zoneName } from "../time/zone.ts";
import { parseChecklist } from "./checklist.ts";
import { plain, readHowOften, readTimePhrase, type Term, termsOf } from "./time-phrase.ts";
import { describeTimes, hasSetTime, openedAt, type Section, type SectionTiming } from "./timing.ts";

interface ChecklistContext {
  redact: Redact;
  now: number;
  zone: Zone;
  activeHours: readonly Window[];
}

const MOST_WARNINGS = 20;
const STEP = 5 * MINUTE;

/** The hours ahead of UTC that people mostly mean: US Central in winter and summer, China, and India. */
const SHARED_ZONES: Record<string, number[]> = { cst: [-6, -5, 8], ist: [5.5] };

const LOOKS_LIKE_A_SECRET = anyOf(
  [
    // The keys of OpenAI and Anthropic, GitHub, Slack, AWS and AgentMail.
    /\b(sk-[\w-]{16,}|gh[pousr]_\w{20,}|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16}|am_\w{16,})/,
    // A JSON Web Token, or any other in a header.
    /\b(eyJ[\w-]{20,}\.|Bearer\s+[\w.~+/-]{16,})/,
    /PRIVATE KEY-----/,
    /(password|secret|token|api[ _-]?key)\W{0,3}[:=]\W{0,4}(?=\S*\d)[\w+/.@!#-]{8,}/,
    // A login in a URL.
    /:\/\/[^\s/:@]+:[^\s/@$]+@/,
  ],
  "i",
);

export function checklistWarnings(path: string, context: ChecklistContext): string[] {
  try {
    const markdown = readTextSync(path, LIMITS.checklist);
    const sections = parseChecklist(markdown);
    const warnings = aboutSecrets(path, markdown, sections, context);
    for (const advise of [adviseOnHours, adviseOnWording, adviseOnZone]) {
      for (const section of sections) {
        const advice = warnings.length < MOST_WARNINGS && advise(section, context);
        if (advice)
          warnings.push(
            `"${cut(oneLine(context.redact(section.heading)), 80) || "(the top)"}" in ${path} ${context.redact(advice)}`,
          );
      }
    }
    return warnings;
  } catch (error) {
    if (isMissing(error)) return [`the checklist ${path} does not exist; the agent is called all the same`];
    return [`cannot read the checklist ${path}: ${describeFileError(error)}`];
  }
}

function aboutSecrets(path: string, markdown: string, sections: Section[], { redact }: ChecklistContext): string[] {
  const sent = new Set(sections.flatMap(({ text }) => text.split("\n")));
  const lines = markdown
    .split("\n")
    .flatMap((line, index) => (sent.has(line) && LOOKS_LIKE_A_SECRET.test(redact(line)) ? [`${index + 1}`] : []));
  return lines.length > 0
    ? [`line ${listSome(lines)} of ${path} looks like a secret, and goes to the agent with every call`]
    : [];
}

function adviseOnHours(section: Section, context: ChecklistContext): string | undefined {
  const { hasContent, timings } = section;
  if (!hasContent || timings.length === 0 || context.activeHours.length === 0) return undefined;
  if (isSentIn(section, 0, DAY, context)) return undefined;
  return `is never sent: it is for ${timings.map(describeTimes).join(" and ")}, and active_hours is ${formatWindows(context.activeHours)}`;
}

/** Whether it is sent between these times of some day: in a week, or in a year where a day of the month must fit. */
function isSentIn(section: Section, start: number, end: number, { now, zone, activeHours }: ChecklistContext): boolean {
  const { timings } = section;
  const shifts = timings.map((timing) => offsetAt(now, timing.zone ?? zone) - offsetAt(now, zone));
  const occasionAt = (wall: number): string | undefined => {
    const opened = timings.map((timing, index) => openedAt(timing, wall + (shifts[index] ?? 0)));
    const isOpen = !opened.includes(undefined) && (activeHours.length === 0 || inWindows(activeHours, wall, "UTC"));
    return isOpen ? opened.join() : undefined;
  };
  const today = Math.floor(toWall(now, zone) / DAY) * DAY;
  const days = [...timings, ...activeHours].some(
    (one) => "ofMonth" in one || "date" in one || ("slots" in one && one.dayOfMonth),
  )
    ? 366
    : 7;
  for (let midnight = today; midnight < today + days * DAY; midnight += DAY) {
    for (let wall = midnight + start; wall < midnight + end; wall += STEP) {
      const occasion = occasionAt(wall);
      // What is sent once goes at the first check-in of its hours.
      if (occasion !== undefined && !(hasSetTime(section) && occasion === occasionAt(wall - HOUR))) return true;
    }
  }
  return false;
}

function adviseOnZone({ hasContent, timings }: Section, { now, zone }: ChecklistContext): string | undefined {
  const isOtherZone = ({ sharedZone = "" }: SectionTiming): boolean =>
    SHARED_ZONES[sharedZone]?.includes(offsetAt(now, zone) / HOUR) === false;
  if (!hasContent || !timings.some(isOtherZone)) return undefined;
  return `is timed in ${zoneName(zone)}, since CST and IST each name several zones. Write one such as America/Chicago or Asia/Kolkata`;
}

function adviseOnWording(section: Section, context: ChecklistContext): string | undefined {
  const { kind, heading, lacksInterval } = section;
  if (lacksInterval) return 'has no "interval" such as 30m or 2h, so it does not limit when that part is sent';
  if (kind === "task") return undefined;
  const advice = kind === "untimed heading" ? adviseOn(heading) : undefined;
  return advice ?? adviseOnClocks(section, context) ?? adviseOnLines(section);
}

const ALWAYS = /\(always\)$|(?<!\b(don't|not|never)\b.*)\bevery (heartbeat|run|time|check-?in)\b/i;
const HINT =
  /\bevery (few|couple|\d)|\b(business|office|work(ing)?) hours\b|\(\d+ ?(m|min|h|d)\)|\b(alle|cada) \d|[每毎] ?[日天晚晩朝週周月\d]|[日週月]次/i;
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

/** Not the ends of a span, nor a limit such as "after 22:00". */
const NAMED_CLOCK =
  /(?<![\w:.]|[\dm] ?[-–] ?|\b(?:after|before|until|by|since|from|between|and|to) )\d\d?(?:(?::\d\d)? ?[ap]m|:\d\d)(?!\w|:\d| ?(?:[-–]|to) ?\d| [ap]m)/gi;
/** Not the hours in which something is ruled out. */
const NAMED_SPAN =
  /(?<![\w:.])\d\d?(?::\d\d)?(?: ?[ap]m)? ?[-–] ?\d\d?(?::\d\d|(?= ?[ap]m))(?: ?[ap]m)?\b(?<!\b(?:no|not|nothing|never|don't|skip|quiet|except)\b.{0,200})/gi;

function adviseOnClocks(section: Section, context: ChecklistContext): string | undefined {
  const { text, timings } = section;
  if (timings.length + context.activeHours.length === 0) return undefined;
  // The text may be in the heading's zone, or in ours.
  if (timings.some(({ zone }) => zone)) return undefined;
  const body = timings.length > 0 ? text.slice(text.indexOf("\n")) : text;
  const spans: string[] = (hasSetTime(section) && body.match(NAMED_SPAN)) || [];
  const missed = [...new Set([...(body.match(NAMED_CLOCK) ?? []), ...spans])].find((time) => {
    const [slot] = readTimePhrase(time)?.slots ?? [];
    return slot && !isSentIn(section, slot.start, spans.includes(time) ? slot.end : slot.start + STEP, context);
  });
  const within = context.activeHours.length > 0 ? ", within active_hours" : "";
  return (
    missed &&
    `names ${missed}, and is not sent then. For a task at that time, add a heading that ends with "(daily at ${missed})"${within}`
  );
}

/** A "# " line with text under it. The first line of a file is its title. */
const COMMENT_AS_HEADING = /(?<=\n)# (.{1,300})\n\n?[^#\n]/g;
const BULLET_LABEL = /^[-*+] ([^:\n]{1,60}):/gm;
const BULLET_BRACKET = /^[-*+] .{0,300}\((?:check |run )?([^()\n]{1,60}?)(?: max)?\)$/gm;

/** Times in places where they are not read. */
function adviseOnLines({ text, timings }: Section): string | undefined {
  if (timings.length > 0) return undefined;
  for (const [, title = ""] of text.matchAll(COMMENT_AS_HEADING)) {
    if (adviseOn(title))
      return `has the line "# ${title}", which is sent on every check-in. To time it, start it with "##" and end it with a time in brackets`;
  }
  for (const [, written = ""] of [...text.matchAll(BULLET_LABEL), ...text.matchAll(BULLET_BRACKET)]) {
    const time = plain(written);
    if (readHowOften(time))
      return `has a bullet for "${time}", which is sent on every check-in. To time it, write it as "- What to do: ${time}"`;
  }
  return undefined;
}
