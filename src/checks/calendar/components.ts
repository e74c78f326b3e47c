/**
 * The outline of an iCalendar file. ical.js parses each line, but only when it is asked for: given a whole file, it
 * holds the thread throughout and gives up on all events at the first bad line.
 */
import ICAL from "ical.js";
import type { Pace } from "../../system/pace.ts";
import { decodeText } from "../../text/text.ts";

/** One iCalendar text. */
export interface CalendarText {
  /** Fit for a message: a path or a host, never the rest of a URL, which is often a secret. */
  name: string;
  /** Whether it is one of many in its source, which still stands without it. */
  isPart: boolean;
  /** The addresses of the account that it came from. */
  addresses?: string[];
  read(): Promise<string>;
}

export interface Component {
  /** In upper case, as are the names of its lines. */
  name: string;
  lines: { name: string; text: string }[];
  children: Component[];
  /** Whether its END line was found. */
  isWhole: boolean;
}

export interface Property {
  name: string;
  /** By their names in lower case. */
  parameters: Record<string, string | undefined>;
  values: string[];
}

/** The lines that bear on what takes place, when and where. Attachments and the rest are passed over. */
const WANTED = `BEGIN END UID SUMMARY LOCATION SEQUENCE STATUS TRANSP DTSTART DTEND DURATION RRULE RDATE EXRULE EXDATE
  DESCRIPTION RECURRENCE-ID TZID TZOFFSETFROM TZOFFSETTO ATTENDEE ORGANIZER X-WR-CALNAME X-WR-TIMEZONE
  X-MICROSOFT-CDO-ALLDAYEVENT X-MICROSOFT-CDO-BUSYSTATUS`;
const LINE = new RegExp(`(?:^|\\n)((${WANTED.split(/\s+/).join("|")})(?![\\w-])[^\\n]*)`, "gi");

/** Only text is decoded. ical.js would turn a malformed time into another time, or into nonsense. */
const DESIGN = { ...ICAL.design.icalendar, value: { text: ICAL.design.icalendar.value.text } };

/** The calendars in a text with LF line endings: usually one. */
export async function readCalendars(text: string, pace: Pace): Promise<Component[]> {
  // An indented line continues the one before, so these events would vanish into it.
  if (/\n[ \t]+BEGIN:VEVENT\n/.test(text)) throw new Error("its lines are indented, which iCalendar does not allow");
  const root: Component = { name: "", lines: [], children: [], isWhole: true };
  const open: Component[] = [];
  const unfolded = text.trim().replace(/\n\n?[ \t]/g, "");
  for (const [, line = "", written = ""] of unfolded.replaceAll("\ufeff", "").matchAll(LINE)) {
    const name = written.toUpperCase();
    if (name === "BEGIN" || name === "END") await pace();
    if (name === "BEGIN") begin(componentName(line), open, root);
    else if (name === "END") end(componentName(line), open);
    else open.at(-1)?.lines.push({ name, text: line });
  }
  const calendars = root.children.filter(({ name }) => name === "VCALENDAR");
  if (calendars.length === 0) throw new Error(describeStranger(text));
  if (calendars.some(({ isWhole }) => !isWhole)) throw new Error("it is cut short: END:VCALENDAR is missing");
  if (root.children.some(({ name }) => name === "VEVENT")) throw new Error("an event stands outside the calendar");
  return calendars;
}

export function propertiesOf(component: Component, name: string): Property[] {
  return component.lines.filter((line) => line.name === name).map(({ text }) => parseLine(name, text));
}

/** The first value of a property, or "". */
export function textOf(component: Component, name: string): string {
  return propertiesOf(component, name)[0]?.values[0] ?? "";
}

/** For a text that an event is worth having without. */
export function textOrNothing(component: Component, name: string): string {
  try {
    return textOf(component, name);
  } catch {
    return "";
  }
}

function parseLine(name: string, text: string): Property {
  try {
    const [, parameters, , ...values] = ICAL.parse.property(text, DESIGN) as [string, object, string, ...string[]];
    return { name, parameters: { ...parameters }, values };
  } catch {
    throw new Error(`its ${name} line is malformed`);
  }
}

function componentName(line: string): string | undefined {
  return /^\w+:\s*([\w-]+)\s*$/.exec(line)?.[1]?.toUpperCase();
}

function begin(name: string | undefined, open: Component[], root: Component): void {
  if (name === undefined) return;
  // Whatever lacks its END must not swallow the events that follow it.
  if (name === "VCALENDAR") open.length = 0;
  if (name === "VEVENT") open.splice(1);
  const component = { name, lines: [], children: [], isWhole: false };
  (open.at(-1) ?? root).children.push(component);
  open.push(component);
}

function end(name: string | undefined, open: Component[]): void {
  const depth = open.findLastIndex((component) => component.name === name);
  const [ended] = depth === -1 ? [] : open.splice(depth);
  if (ended) ended.isWhole = true;
  else if (name === "VEVENT") open[0]?.children.push({ name, lines: [], children: [], isWhole: false });
}

function describeStranger(text: string): string {
  if (text.trim() === "") return "it is empty";
  if (/^\s*</.test(text)) return "it is a web page, such as a login page, and not a calendar";
  return text.startsWith("PK\x03") ? "it is a zip archive: unpack it first" : "it is not an iCalendar file";
}

/** A fold before a byte that continues a UTF-8 character. In CalDAV's XML, the CR may be an entity. */
const FOLD_IN_A_CHARACTER = /(?<=[\x80-\xff])(?:\r|&#13;)?\n[ \t](?=[\x80-\xbf])/g;

/** iCalendar folds a line after 75 bytes, and RFC 5545 warns that some programs do so inside a character. */
export function decodeCalendar(bytes: Buffer): string {
  return decodeText(Buffer.from(bytes.toString("latin1").replace(FOLD_IN_A_CHARACTER, ""), "latin1"));
}
