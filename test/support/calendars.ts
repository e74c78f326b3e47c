import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { calendarConflicts } from "../../src/checks/calendar-conflicts.ts";
import { scratchFolder } from "./home.ts";
import { probe } from "./probe.ts";

/** Monday, 06:00 UTC. */
export const NOW = Date.parse("2031-04-07T06:00:00Z");

/** An event with a UID and a title of `name`, unless its lines give their own. */
export function event(name, ...lines) {
  const own = [`UID:${name}`, `SUMMARY:${name}`].filter((line) => !lines.some((l) => l.startsWith(line.slice(0, 4))));
  return ["BEGIN:VEVENT", ...own, "DTSTAMP:20310101T000000Z", ...lines, "END:VEVENT"].join("\r\n");
}

/** An event on the day of `NOW`, between two UTC times such as "0930". */
export function meeting(name, from, to, ...lines) {
  return event(name, `DTSTART:20310407T${from}00Z`, `DTEND:20310407T${to}00Z`, ...lines);
}

export function calendar(...parts) {
  return ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//heartbeat//test//EN", ...parts, "END:VCALENDAR", ""].join(
    "\r\n",
  );
}

export function probeCalendars(keys, context = {}) {
  return probe(calendarConflicts, keys, { now: NOW, ...context });
}

/** Probes a file with this content. */
export function probeText(content, { hours = 24, from = NOW, ...context } = {}) {
  const source = join(scratchFolder(), "calendar.ics");
  writeFileSync(source, content);
  return probeCalendars({ source, lookahead_hours: hours }, { now: new Date(from).getTime(), ...context });
}

/** "Standup 04-07 08:00–08:15" for each event, in UTC. */
export function eventsOf({ details, message }) {
  if (!details) throw new Error(message);
  return details.events.map(
    ({ summary, start, end }) => `${summary} ${start.slice(5, 10)} ${start.slice(11, 16)}–${end.slice(11, 16)}`,
  );
}
