/** The timeline of the log, and the services that a name means there. */

import type { Event } from "../../core/model/events.ts";
import { stretchesIn } from "../../core/report/past.ts";
import { type IsWanted, type TimelineEvent, timelineOf } from "../../core/report/timeline.ts";
import { historyOf } from "../../core/report/uptime.ts";
import { readEvents, readLastRunBefore } from "../../store/log/read.ts";
import { globMatcher } from "../../system/globs.ts";
import { groupBy } from "../../text/group.ts";
import { isGlob } from "../../text/patterns.ts";
import type { Stretch } from "../../time/window.ts";
import { findService, NotFoundError } from "../store-access/lookup.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { asNextRunFinds } from "./lenient-snapshot.ts";

interface Identity {
  id: string;
  name: string;
}

const KINDS = [
  "failed",
  "degraded",
  "recovered",
  "notice",
  "reply",
  "attempt",
  "ack",
  "mute",
  "maintenance",
  "oncall",
  "runs",
] as const;

export function readTimeline(snapshot: StoreSnapshot, names: string[], period: Stretch): TimelineEvent[] {
  const { dir, now } = snapshot;
  // A notice may have been delivered long after it arose, so the log is read to its end.
  const events = readEvents(dir, period.since, now, KINDS);
  const isStateOlder = snapshot.state.coverage.some(([first]) => first <= period.since);
  const coverage = [...(isStateOlder ? [] : readLastRunBefore(dir, period.since)), ...stretchesIn(events)];
  const { services, gaps } = historyOf(snapshot, { spans: [], coverage });
  const isWanted = names.length > 0 ? wantedBy(snapshot, services, events, names) : () => true;
  return timelineOf(asNextRunFinds(snapshot), { events, gaps }, period, isWanted);
}

function wantedBy(snapshot: StoreSnapshot, known: Identity[], events: Event[], names: string[]): IsWanted {
  const logged = events
    .map((event) => (event.kind === "notice" ? event.notice : event))
    .flatMap((entry) => ("name" in entry ? (entry.name ?? []) : []));
  const all = [...known, ...[...new Set(logged)].map((name) => ({ id: name, name }))];
  const words = new Set(findPastServices(snapshot, all, names).flatMap(({ id, name }) => [id, name]));
  return (name, id = name) => words.has(name) || words.has(id);
}

/** By name, id or glob, among the services of today and those `known` from the past. Each once. */
export function findPastServices(snapshot: StoreSnapshot, known: Identity[], names: string[]): Identity[] {
  const byId = groupBy(known, ({ id }) => id);
  const byName = groupBy(known, ({ name }) => name.toLowerCase());
  const byHost = groupBy(known, ({ id }) => id.slice(0, id.indexOf("/") + 1));
  const found = names.flatMap((wanted): Identity[] => {
    const named = [...(byId.get(wanted) ?? []), ...(byName.get(wanted.toLowerCase()) ?? [])];
    const ofHost = byHost.get(`${wanted}/`) ?? [];
    if (ofHost.length > 0) return [...named, ...ofHost];
    if (!isGlob(wanted)) return named.length > 0 ? named : [findService(snapshot, wanted)];
    const matches = globMatcher(wanted);
    const all = [...known, ...snapshot.config.checks.values()].filter(({ name }) => matches(name));
    if (named.length + all.length === 0) throw new NotFoundError("check or service", wanted, []);
    return [...named, ...all];
  });
  return [...new Map(found.map((service) => [service.id, service])).values()];
}
