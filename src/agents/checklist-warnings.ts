import { describeFileError, isMissing, readTextSync } from "../system/files.ts";
import type { Redact } from "../system/redact.ts";
import { LIMITS } from "../text/limits.ts";
import { anyOf } from "../text/patterns.ts";
import { cut, listSome, oneLine } from "../text/text.ts";
import { DAY, HOUR, MINUTE } from "../time/duration.ts";
import { formatWindows, inWindows, type Window } from "../time/window.ts";
import { offsetAt, toWall, type Zone, zoneName } from "../time/zone.ts";
import { parseChecklist, type Section } from "./checklist.ts";
import { adviseOn } from "./heading.ts";
import { readTimePhrase } from "./time-phrase.ts";
import { describeTimes, openedAt, type SectionTiming, type TimeSlot } from "./timing.ts";

interface ChecklistContext {
  redact: Redact;
  now: number;
  zone: Zone;
  activeHours: readonly Window[];
}

const MOST_WARNINGS = 20;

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
    const about = ({ heading }: Section): string => `"${cut(oneLine(context.redact(heading)), 80)}" in ${path}`;
    const doubts = sections.flatMap((section) => {
      const advice = section.doubt
        ? `${section.doubt}, so it does not limit when that part is sent`
        : ((section.isUntimed ? adviseOn(section.heading) : undefined) ?? adviseOnText(section, context));
      return advice ? `${about(section)} ${advice}` : [];
    });
    const unreached = findUnreached(sections, context).map(
      (section) =>
        `${about(section)} is never sent: it is for ${section.timings.map(describeTimes).join(" and ")}, and active_hours is ${formatWindows(context.activeHours)}`,
    );
    const guesses = sections
      .filter((section) => section.hasContent && section.timings.some((timing) => isOtherZone(timing, context)))
      .map(
        (section) =>
          `${about(section)} is timed in ${zoneName(context.zone)}, since CST and IST each name several zones. Write one such as America/Chicago or Asia/Kolkata`,
      );
    const secrets = aboutSecrets(path, markdown, sections, context);
    return [...secrets, ...unreached, ...doubts, ...guesses].slice(0, MOST_WARNINGS);
  } catch (error) {
    if (isMissing(error)) return [`the checklist ${path} does not exist; the agent is called all the same`];
    return [`cannot read the checklist ${path}: ${describeFileError(error)}`];
  }
}

/** Not the ends of a span, nor a limit such as "after 22:00". */
const NAMED_CLOCK =
  /(?<![\w:.]|[\dm] ?[-–] ?|\b(?:after|before|until|by|since|from|between|and|to) )\d\d?(?:(?::\d\d)? ?[ap]m|:\d\d)(?!\w|:\d| ?(?:[-–]|to) ?\d| [ap]m)/gi;

function adviseOnText({ text, timings, isTask }: Section, { activeHours }: ChecklistContext): string | undefined {
  if (isTask || timings.some(({ zone }) => zone) || timings.length + activeHours.length === 0) return undefined;
  const isActive = (time: number): boolean =>
    activeHours.length === 0 || activeHours.some((window) => holds(window, time));
  // What is sent once goes at the first check-in of its hours.
  const isSentAt = (time: number, { slots, pace }: SectionTiming): boolean =>
    (slots.length > 0 ? slots : [{ start: 0, end: DAY }]).some(({ start, end }) => {
      if (pace === undefined || typeof pace === "number") return holds({ start, end }, time);
      const first = isActive(start)
        ? start
        : Math.min(...activeHours.map((one) => one.start).filter((at) => at > start));
      return holds({ start: first, end: Math.min(end, first + HOUR) }, time);
    });
  const body = timings.length > 0 ? text.slice(text.indexOf("\n")) : text;
  const clock = body.match(NAMED_CLOCK)?.find((clock) => {
    const time = readTimePhrase(clock)?.slots[0]?.start;
    return time !== undefined && !(isActive(time) && timings.every((timing) => isSentAt(time, timing)));
  });
  const within = activeHours.length > 0 ? ", within active_hours" : "";
  return (
    clock &&
    `names ${clock}, and is not sent then. For a task at that time, add a heading that ends with "(daily at ${clock})"${within}`
  );
}

function holds({ start, end }: TimeSlot, time: number): boolean {
  return [time, time + DAY].some((at) => at >= start && at < end);
}

function isOtherZone({ zone: named, sharedZone = "" }: SectionTiming, { now, zone }: ChecklistContext): boolean {
  return named === undefined && SHARED_ZONES[sharedZone]?.includes(offsetAt(now, zone) / HOUR) === false;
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

/** Tries each five minutes of the active hours: for a week, or for a year where a day of the month must fit. */
function findUnreached(sections: Section[], { now, zone, activeHours }: ChecklistContext): Section[] {
  const paced = sections.filter(({ hasContent, timings }) => hasContent && timings.length > 0);
  if (paced.length === 0 || activeHours.length === 0) return [];
  const STEP = 5 * MINUTE;
  const days = paced.some(({ timings }) => timings.some(({ dayOfMonth }) => dayOfMonth)) ? 366 : 7;
  const first = Math.floor(toWall(now, zone) / STEP) * STEP;
  const walls = Array.from({ length: (days * DAY) / STEP }, (_, step) => first + step * STEP).filter((wall) =>
    inWindows(activeHours, wall, "UTC"),
  );
  const shiftOf = (timing: SectionTiming): number => offsetAt(now, timing.zone ?? zone) - offsetAt(now, zone);
  const isReached = ({ timings }: Section): boolean => {
    const shifted = timings.map((timing) => ({ timing, shift: shiftOf(timing) }));
    return walls.some((wall) => shifted.every(({ timing, shift }) => openedAt(timing, wall + shift) !== undefined));
  };
  return walls.length > 0 ? paced.filter((section) => !isReached(section)) : [];
}
