import * as v from "valibot";
import type { Result } from "../core/model/result.ts";
import { list, optional, period, text } from "../schema/fields.ts";
import { fingerprint, holdsAny, listSome, plural, UNREADABLE } from "../text/text.ts";
import { DAY, formatDuration, HOUR, SECOND } from "../time/duration.ts";
import { formatLocal, formatUtc, localDay, weekdayAt } from "../time/zone.ts";
import type { Agenda } from "./calendar/agenda.ts";
import type { AgendaEvent, Selection } from "./calendar/event.ts";
import { calendarKeys, sourcesConflict } from "./calendar/keys.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { worstOf } from "./verdicts.ts";

const MOST_LISTED = 200;
const LATE = "Late reminder";
/** An event that began between two probes is still news this long after its start. */
const LATEST_REMINDER = DAY;

/** When all sources were last read, and the start of each event that has been news, by its keys. */
const RemindersMemo = v.object({ readAt: v.number(), sent: v.record(v.string(), v.number()) });
type RemindersMemo = v.InferOutput<typeof RemindersMemo>;
type Reminders = { due: AgendaEvent[]; memo?: RemindersMemo };

export const agenda = defineCheck({
  type: "agenda",
  summary: "Lists the coming events, and can remind you of each",
  pool: "network",
  timeout: 60 * SECOND,
  keys: {
    ...calendarKeys,
    match: optional(list(text("Only events whose title or place contains this text, or one of a list."))),
    remind_before: optional(period("Send a reminder this long before each event starts.")),
  },
  conflict: sourcesConflict,
  makesNews: ({ remind_before }) => remind_before !== undefined,
  warnings: ({ remind_before: before = Infinity }, { every = 0 }) =>
    every > before
      ? [
          `it runs every ${formatDuration(every)}, which is longer than its "remind_before", so reminders can be late or missed`,
        ]
      : [],

  async probe(check, context): Promise<Result> {
    const { readAgenda } = await import("./calendar/agenda.ts");
    const { now } = context;
    const { match, remind_before: before } = check;
    const ahead = check.lookahead_hours * HOUR;
    const last = lastRead(context);
    const window = { start: last.readAt - 1, end: now + Math.max(ahead, (before ?? 0) + 1) };
    // In a file that is not UTF-8, each letter beyond ASCII is lost, and the event must still be found.
    const wanted = match?.flatMap((words) => [words, words.replace(/\P{ASCII}/gu, UNREADABLE)]);
    const selection: Selection = ({ summary, location }) => holdsAny(`${summary}\n${location}`, wanted);
    const found = await readAgenda(check, window, selection, context);

    const coming = found.events.filter(({ start, end }) => (end > now || start === now) && start < now + ahead);
    const listed = coming.slice(0, MOST_LISTED);
    const { due, memo }: Reminders = before === undefined ? { due: [] } : pickReminders(found, last, now + before, now);
    const news = due.map((event) => remind(event, context)).join("\n") || undefined;
    const titles = coming.map((event) => titleOf(event, context));
    const count = `${plural(coming.length, "event")} in the next ${formatDuration(ahead)}`;
    const details = due.flatMap((event) => detail(event, context));
    const lines = [
      // An agent is given the value, and must see which event it was woken for.
      ...(news ? [[news, ...details, ""].join("\n")] : []),
      ...listed.map((event) => describe(event, context)),
      ...(coming.length > listed.length ? [`and ${coming.length - listed.length} later`] : []),
      ...(coming.length > 0 ? found.findings.map((finding) => `This list is incomplete: ${finding}`) : []),
    ];
    return {
      status: worstOf(found.gaps),
      message: found.findings.join("; ") || (coming.length > 0 ? `${count}: ${listSome(titles, 3)}` : count),
      value: lines.join("\n").trim(),
      items: found.gaps,
      evidence: found.evidence,
      details: { events: listed.map(toRow), unreadable: found.unreadable },
      news,
      aside: details.join("\n") || undefined,
      outdated: outdate(due, context),
      memo,
    };
  },
});

function toRow({ summary, location, start, end, isAllDay }: AgendaEvent): object {
  return { summary, location, start: formatUtc(start), end: formatUtc(end), all_day: isAllDay };
}

/** It does not say "in 15 min", since news can be held. */
function remind(event: AgendaEvent, context: ProbeContext): string {
  const words = event.start >= context.now ? "Coming up" : event.end > context.now ? "Has started" : LATE;
  return `${words}: ${describe(event, context)}`;
}

function detail(event: AgendaEvent, context: ProbeContext): string[] {
  const description = context.excerpt(event.description(), 1000);
  return description ? [`Description of ${titleOf(event, context)}: ${description}`] : [];
}

/** A reminder that a mute or quiet hours have held must not call an event that is over "coming up". */
function outdate(events: AgendaEvent[], context: ProbeContext): Result["outdated"] {
  if (events.length === 0) return undefined;
  return {
    at: Math.min(...events.map(({ start, end }) => (start < context.now ? end : start))),
    news: events.map((event) => `${LATE}: ${describe(event, context)}`).join("\n"),
  };
}

/** `Mon 2031-04-07 09:30–10:15 "Dentist" at Main St 4`. With whole dates, so that the value stays the same at midnight. */
function describe(event: AgendaEvent, context: ProbeContext): string {
  const place = context.excerpt(event.location, 150);
  return `${describeTime(event, context)} ${titleOf(event, context)}${place && ` at ${place}`}`;
}

function titleOf({ summary }: AgendaEvent, { excerpt }: ProbeContext): string {
  return `"${excerpt(summary, 100) || "(no title)"}"`;
}

function describeTime({ start, end, isAllDay }: AgendaEvent, { zone }: ProbeContext): string {
  const day = (at: number): string => `${weekdayAt(at, zone).slice(0, 3)} ${formatLocal(at, zone).slice(0, 10)}`;
  const time = (at: number): string => formatLocal(at, zone).slice(11);
  if (isAllDay) return `${[...new Set([day(start), day(end - DAY / 2)])].join(" to ")} (all day)`;
  if (start === end) return `${day(start)} ${time(start)}`;
  const until = localDay(start, zone) === localDay(end, zone) ? `–${time(end)}` : ` to ${day(end)} ${time(end)}`;
  return `${day(start)} ${time(start)}${until}`;
}

function lastRead({ now, memo }: ProbeContext): RemindersMemo {
  const { readAt, sent } = v.is(RemindersMemo, memo) ? memo : { readAt: now, sent: {} };
  return { readAt: Math.max(Math.min(readAt, now), now - LATEST_REMINDER), sent };
}

/**
 * Each event is news once, and again if its start or its place changes. One that is absent has gone only if all was read.
 */
function pickReminders({ events, gaps }: Agenda, last: RemindersMemo, until: number, now: number): Reminders {
  const isWhole = gaps.length === 0;
  const since = last.readAt;
  const near = events.filter(({ start }) => start >= since && start <= until);
  const absent = isWhole ? [] : Object.entries(last.sent).filter(([, start]) => start >= since);
  const present = near.flatMap((event) => keysOf(event).map((key) => [key, event.start]));
  return {
    due: near.filter((event) => !keysOf(event).some((key) => key in last.sent)),
    memo: { readAt: isWhole ? now : since, sent: Object.fromEntries([...absent, ...present]) },
  };
}

/** Some feeds make up new UIDs on each fetch, and people edit titles. Either one makes it the same event. */
function keysOf({ uid, summary, start, location }: AgendaEvent): string[] {
  return [summary, uid || summary].map((name) => fingerprint(JSON.stringify([name, start, location])));
}
