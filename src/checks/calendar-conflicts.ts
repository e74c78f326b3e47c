import type { Item } from "../core/model/result.ts";
import { listSome, plural } from "../text/text.ts";
import { formatDuration, HOUR, SECOND } from "../time/duration.ts";
import { formatLocal, formatNear, formatUtc, localDay } from "../time/zone.ts";
import type { AgendaEvent, Selection } from "./calendar/event.ts";
import { calendarKeys, sourcesConflict } from "./calendar/keys.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { worstOf } from "./verdicts.ts";

/** A thousand events at one time make half a million pairs. */
const MOST_CONFLICTS = 1000;

type Pair = [AgendaEvent, AgendaEvent];

const isBusy: Selection = ({ isAllDay, isFree }) => !isAllDay && !isFree;

export const calendarConflicts = defineCheck({
  type: "calendar-conflicts",
  summary: "No two coming events overlap",
  pool: "network",
  timeout: 60 * SECOND,
  keys: calendarKeys,
  conflict: sourcesConflict,

  async probe(check, context) {
    const { readAgenda } = await import("./calendar/agenda.ts");
    const ahead = check.lookahead_hours * HOUR;
    const agenda = await readAgenda(check, { start: context.now, end: context.now + ahead }, isBusy, context);
    const events = agenda.events.filter(({ start, end }) => start < end);
    const conflicts = findConflicts(events);
    const overlap = (pair: Pair, now?: number): string =>
      pair.map((event) => describe(event, context, now)).join(" overlaps ");
    const found = conflicts.map(
      (pair): Item => ({ key: keyOf(pair), status: "failed", message: overlap(pair, context.now) }),
    );
    const items = [...agenda.gaps, ...found];

    const count = `${conflicts.length === MOST_CONFLICTS ? "at least " : ""}${plural(conflicts.length, "conflict")}`;
    const overlaps = found.map(({ message }) => message);
    const afterFailures = agenda.gaps.length - agenda.unreadable.length;
    const findings =
      found.length > 0
        ? agenda.findings.toSpliced(afterFailures, 0, `${count}: ${listSome(overlaps, 3)}`)
        : agenda.findings;
    return {
      status: worstOf(items),
      message:
        findings.join("; ") || `${plural(events.length, "event")} in the next ${formatDuration(ahead)}, no conflicts`,
      evidence: agenda.evidence,
      // With whole dates, so that the value does not change at midnight.
      value: conflicts.map((pair) => overlap(pair)).join("\n"),
      items,
      details: {
        events: events.map(toRow),
        conflicts: conflicts.map((pair) => pair.map(toRow)),
        unreadable: agenda.unreadable,
      },
    };
  },
});

/** The pairs that overlap, earliest first. */
function findConflicts(events: AgendaEvent[]): Pair[] {
  const pairs: Pair[] = [];
  let running: AgendaEvent[] = [];
  for (const next of events) {
    running = running.filter(({ end }) => end > next.start);
    for (const earlier of running) if (pairs.push([earlier, next]) === MOST_CONFLICTS) return pairs;
    running.push(next);
  }
  return pairs;
}

function toRow({ summary, start, end }: AgendaEvent): object {
  return { summary, start: formatUtc(start), end: formatUtc(end) };
}

/** Some feeds make up new UIDs on each fetch, so a conflict is known by its titles and starts. */
function keyOf(pair: Pair): string {
  return pair.map(({ start, summary }) => `${start} ${summary}`).join("\n");
}

/** `"Dentist" (Sat 09:30–10:15)`, or with the whole date if there is no `now` to count from. */
function describe({ summary, start, end }: AgendaEvent, { zone, excerpt }: ProbeContext, now?: number): string {
  const format = (at: number): string => (now === undefined ? formatLocal(at, zone) : formatNear(at, now, zone));
  const until = localDay(start, zone) === localDay(end, zone) ? format(end).slice(-5) : format(end);
  return `"${excerpt(summary, 60) || "(no title)"}" (${format(start)}–${until})`;
}
