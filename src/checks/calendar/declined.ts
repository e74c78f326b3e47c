/** Invitations that the calendar's owner has declined. iCalendar does not say which attendee that is. */
import { type Component, textOf } from "./components.ts";

/** The addresses of a calendar's owner: those that are given, and its name, which at Google is the account's address. */
export function ownersOf(calendar: Component, given: string[]): string[] {
  return [...given, textOf(calendar, "X-WR-CALNAME")]
    .map((name) => name.trim().toLowerCase())
    .filter((name) => /^[^\s@]+@[^\s@]+$/.test(name));
}

export function isDeclined({ lines }: Component, owners: string[]): boolean {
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
