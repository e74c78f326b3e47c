/** What `log` shows: the log's entries for some services and some time, with the gaps in runs among them. */

import type { Stretch } from "../../time/window.ts";
import type { Event } from "../model/events.ts";
import { ofKind } from "../model/events.ts";
import { foldLog } from "../model/history.ts";
import type { Notice } from "../model/notice.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { type DeliveryStatus, type Unsent, unsentWorthTelling, withDeliveryStatus } from "./delivery-status.ts";

const NOT_AS_LOGGED = ["notice", "span", "runs", "watched", "unwatched"] as const;
type ShownEvent = Exclude<Event, { kind: (typeof NOT_AS_LOGGED)[number] }>;

export type TimelineEvent =
  | ShownEvent
  | { kind: "gap"; at: number; until: number }
  /** With neither `sentTo` nor `unsent`, there was no channel. */
  | { kind: "notice"; at: number; name: string; notice: Notice; sentTo?: string; unsent?: Unsent };

export type IsWanted = (name: string, id?: string) => boolean;

/** The oldest first. What concerns all services, such as a gap, concerns those that are wanted. */
export function timelineOf(
  snapshot: Snapshot,
  { events, gaps }: { events: Event[]; gaps: Stretch[] },
  { since, until }: Stretch,
  isWanted: IsWanted,
): TimelineEvent[] {
  const own = events
    .filter((event): event is ShownEvent => NOT_AS_LOGGED.every((kind) => kind !== event.kind))
    .filter(({ name, service }) => name === undefined || isWanted(name, service));
  // A notice has no id of its service, and may be from before a rename.
  const names = new Set(own.map(({ name }) => name));
  const told = foldLog(ofKind("notice", events).filter(({ notice: { name } }) => names.has(name) || isWanted(name)));
  const arisen = told.filter(({ at }) => at <= until);
  const logged = [...own, ...withDeliveryStatus(snapshot, arisen, told).flatMap(noticeEvents)];
  return [
    ...gaps
      .filter((gap) => gap.since < until && gap.until > since)
      .map((gap): TimelineEvent => ({ kind: "gap", at: gap.since, until: gap.until })),
    ...logged.filter(({ at }) => since <= at && at <= until),
  ].sort((a, b) => a.at - b.at);
}

function noticeEvents(entry: DeliveryStatus): TimelineEvent[] {
  const { at, notice, deliveries } = entry;
  const event = { kind: "notice", at, name: notice.name, notice } as const;
  const each = [
    ...deliveries.map((delivery) => ({ ...event, at: delivery.at, sentTo: delivery.channel })),
    ...unsentWorthTelling(entry).map((one) => ({ ...event, unsent: one })),
  ];
  return each.length > 0 ? each : [event];
}
