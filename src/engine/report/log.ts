/** The timeline of the log, and the services that a name means there. */

import { globMatcher } from "../../config/globs.ts";
import { type IsWanted, type TimelineEvent, timelineOf } from "../../core/report/timeline.ts";
import { historyOf } from "../../core/report/uptime.ts";
import { readEntries, readPast } from "../../store/log/read.ts";
import { isGlob } from "../../text/patterns.ts";
import type { Stretch } from "../../time/window.ts";
import { findService, NotFoundError } from "../store-access/lookup.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

interface Identity {
  id: string;
  name: string;
}

export function readTimeline(snapshot: StoreSnapshot, names: string[], period: Stretch): TimelineEvent[] {
  // A notice may have been delivered long after it arose, so the log is read to its end.
  const entries = readEntries(snapshot.dir, period.since, snapshot.now);
  const { services, gaps } = historyOf(
    snapshot,
    readPast(snapshot.dir, period.since, () => false),
  );
  const logged = [...entries.events, ...entries.notices.map(({ notice }) => notice)].flatMap((entry) =>
    "name" in entry && entry.name !== undefined ? entry.name : [],
  );
  const known = [...services, ...[...new Set(logged)].map((name) => ({ id: name, name }))];
  const found = findPastServices(snapshot, known, names);
  const [ids, wanted] = [new Set(found.map(({ id }) => id)), new Set(found.map(({ name }) => name))];
  const isWanted: IsWanted = (name, id = name) => names.length === 0 || wanted.has(name) || ids.has(id);
  return timelineOf(snapshot, { ...entries, gaps }, period, isWanted);
}

/** By name, id or glob, among the services of today and those `known` from the past. Each once. */
export function findPastServices(snapshot: StoreSnapshot, known: Identity[], names: string[]): Identity[] {
  const found = names.flatMap((wanted): Identity[] => {
    const named = known.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase());
    if (!isGlob(wanted)) return named.length > 0 ? named : [findService(snapshot, wanted)];
    const matches = globMatcher(wanted);
    const all = [...known, ...snapshot.config.checks.values()].filter(({ name }) => matches(name));
    if (named.length + all.length === 0) throw new NotFoundError("check or service", wanted, []);
    return [...named, ...all];
  });
  return [...new Map(found.map((service) => [service.id, service])).values()];
}
