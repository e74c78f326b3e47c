/** What one VEVENT says. */
import { type Component, type Property, propertiesOf, textOf, textOrNothing } from "./components.ts";
import type { TimeRange } from "./recurrence.ts";
import { type BoundedRule, type Length, parseLength, parseRule, parseStamp, type Stamp } from "./values.ts";

/** A start, and either an end or a length. */
export interface Period {
  start: Stamp;
  end: Stamp | Length;
}

interface Traits {
  summary: string;
  location: string;
  isAllDay: boolean;
  isFree: boolean;
}

/** Which events a check is about. The times of the others are never worked out, so a fault in them troubles no one. */
export type Selection = (traits: Traits) => boolean;

export interface CalendarEvent extends Period, Traits {
  component: Component;
  uid: string;
  /** The revision: a higher one replaces a lower. */
  sequence: number;
  /** False if it is cancelled, declined or not selected. */
  counts: boolean;
  /** For an override: the occurrence of the series that it replaces, and whether the later ones change with it. */
  replaces?: Stamp & { andFuture: boolean };
}

/** A single event, or one occurrence of a recurring one. */
export interface AgendaEvent extends TimeRange {
  /** "" where the event has none. */
  uid: string;
  summary: string;
  location: string;
  /** It is read only when it is wanted. */
  description(): string;
  /** It then runs from one local midnight to another. */
  isAllDay: boolean;
}

export interface Recurrence {
  rules: BoundedRule[];
  /** With an end only where it differs from the event's. */
  dates: (Pick<Period, "start"> & Partial<Period>)[];
  exceptRules: BoundedRule[];
  exceptDates: Stamp[];
}

export function readEvent(component: Component, selection: Selection, owners: string[]): CalendarEvent {
  if (!component.isWhole) throw new Error("its BEGIN or END line is missing");
  const first = (name: string): Property | undefined => propertiesOf(component, name).find(({ values }) => values[0]);
  const says = (name: string, word: RegExp): boolean => word.test(textOf(component, name).trim());

  const id = first("RECURRENCE-ID");
  const [dtstart, dtend, duration] = [first("DTSTART") ?? id, first("DTEND"), textOf(component, "DURATION")];
  if (!dtstart) throw new Error("it has no start");
  const start = stampOf(dtstart);
  const traits = {
    summary: textOf(component, "SUMMARY"),
    location: textOrNothing(component, "LOCATION"),
    isAllDay: start.isDate || says("X-MICROSOFT-CDO-ALLDAYEVENT", /^true$/i),
    isFree: says("TRANSP", /^transparent$/i) || says("X-MICROSOFT-CDO-BUSYSTATUS", /^free$/i),
  };
  // Outlook leaves a meeting that was called off in the calendar, and may say so only in its title.
  const isCancelled = says("STATUS", /^cancell?ed$/i) || /^\s*(cancell?ed( event)?|declined):/i.test(traits.summary);
  const counts = !isCancelled && !isDeclined(component, owners) && selection(traits);
  return {
    component,
    uid: textOf(component, "UID").trim(),
    ...traits,
    sequence: Math.max(0, Number(textOf(component, "SEQUENCE")) || 0),
    counts,
    start,
    end: !counts ? NO_TIME : dtend ? stampOf(dtend) : duration ? parseLength(duration) : NO_TIME,
    replaces: id && { ...stampOf(id), andFuture: id.parameters.range?.toUpperCase() === "THISANDFUTURE" },
  };
}

const NO_TIME: Length = { days: 0, exact: 0 };

/** Apart from `readEvent`, so that a birthday's rule for a lunar calendar is never read, and troubles no one. */
export function readRecurrence({ component }: CalendarEvent): Recurrence {
  const each = <T>(name: string, parse: (value: string, zone?: string) => T): T[] =>
    propertiesOf(component, name).flatMap(({ values, parameters }) =>
      values.filter((value) => value.trim()).map((value) => parse(value, parameters.tzid)),
    );
  return {
    rules: each("RRULE", parseRule),
    dates: each("RDATE", parseListedDate),
    exceptRules: each("EXRULE", parseRule),
    exceptDates: each("EXDATE", parseStamp),
  };
}

function stampOf({ values: [value = ""], parameters }: Property): Stamp {
  return parseStamp(value, parameters.tzid);
}

function parseListedDate(text: string, zone?: string): Recurrence["dates"][number] {
  const [start = "", end] = text.split("/");
  if (end === undefined) return { start: parseStamp(start, zone) };
  return { start: parseStamp(start, zone), end: /p/i.test(end) ? parseLength(end) : parseStamp(end, zone) };
}

/** The addresses of a calendar's owner: those that are given, and its name, which at Google is the account's address. */
export function ownersOf(calendar: Component, given: string[]): string[] {
  return [...given, textOf(calendar, "X-WR-CALNAME")]
    .map((name) => name.trim().toLowerCase())
    .filter((name) => /^[^\s@]+@[^\s@]+$/.test(name));
}

/** iCalendar does not say which attendee the owner is. */
function isDeclined({ lines }: Component, owners: string[]): boolean {
  const attendees = lines.filter(({ name }) => name === "ATTENDEE");
  const declines = ({ text }: { text: string }): boolean => /;PARTSTAT="?DECLINED/i.test(text);
  if (!attendees.some(declines)) return false;
  if (owners.length > 0) return attendees.some((line) => declines(line) && isOneOf(line.text, owners));
  // With no owner known: if every guest has declined, the owner is one of them, or has nobody to meet.
  const organizers = lines.filter(({ name }) => name === "ORGANIZER").flatMap(({ text }) => addressesIn(text));
  return attendees.every((line) => declines(line) || isOneOf(line.text, organizers));
}

function isOneOf(line: string, addresses: string[]): boolean {
  return addressesIn(line).some((address) => addresses.includes(address));
}

/** Apple has an id for the value, and the address in a parameter. */
function addressesIn(line: string): string[] {
  return [...line.toLowerCase().matchAll(/(?::mailto:|;email="?)([^\s";:]+)/g)].map(([, address = ""]) => address);
}
