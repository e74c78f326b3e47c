/** What uptime needs of the log, and what each transaction adds so that this outlasts the state. */

import { groupBy } from "../../text/group.ts";
import { MINUTE } from "../../time/duration.ts";
import { unknownSpans } from "../hosts/rows.ts";
import { splitByMaintenance } from "../incidents/maintenance.ts";
import { type Event, logEvent, logSpans, ofKind, type Span } from "../model/events.ts";
import type { Service } from "../model/service.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { isSteady } from "../services/coverage.ts";
import { joinOutages } from "../services/outages.ts";

export interface PastSpan extends Span {
  /** Only its start was logged. It counts if the state that would have ended it was lost. */
  isOpen?: boolean;
  /** It stands for so many short incidents in a row, and is as long as they were together. */
  count?: number;
}

export interface Past {
  spans: PastSpan[];
  /** The stretches of time in which runs came steadily, as [first, last]. They may overlap. */
  coverage?: [number, number][];
}

/** Whether a reader needs to know where in this time each incident lay. */
export type NeedsDetail = (since: number, until: number) => boolean;

/** How far the log may lag behind the state in knowing that runs came, while all is well. */
const RUNS_LOGGED_EVERY = 15 * MINUTE;

/** Called as a transaction ends. */
export function logWhatWasWatched(tx: Transaction): void {
  const { state, journal, now } = tx;
  const spans = ofKind("span", journal.events);
  for (const span of spans) span.watchedSince ??= state.services.get(span.service)?.watchedSince;
  let isTroubled = spans.length > 0;
  for (const { id: service, name, watchedSince: since, unwatchedSince, incident } of state.services.values()) {
    if (since === now || state.logged === undefined) logEvent(tx, { kind: "watched", at: since, service, name, since });
    if (unwatchedSince === now && since < now) logEvent(tx, { kind: "unwatched", at: now, service, name, since });
    isTroubled ||= incident !== undefined && state.lastRun === now;
  }

  const slot = (time = 0): number => Math.floor(time / RUNS_LOGGED_EVERY);
  const isNewStretch = state.coverage.at(-1)?.[0] === now;
  const isDue = isTroubled || (state.lastRun === now && slot(state.previousRun) !== slot(now));
  const count = state.logged === undefined ? Infinity : isNewStretch ? 2 : Number(isDue);
  for (const [since, at] of count > 0 ? state.coverage.slice(-count) : []) {
    if (count > 1 && since < at) logEvent(tx, { kind: "runs", at: since, since });
    logEvent(tx, { kind: "runs", at, since });
  }
}

/**
 * The state is new, and the log is not. What the lost state would have ended is ended now, and each service's start is
 * logged again, since readers look only at recent days. `lastRun` is from heartbeat's own record.
 */
export function logAfterLostState(tx: Transaction, past: Past, lastRun = 0): void {
  const { now } = tx;
  const forgetful = { ...tx, state: { ...tx.state, services: new Map() } };
  for (const life of livesOf(forgetful, past).all()) {
    const { id: service, name } = life.service;
    const lasting = life.spans.filter(({ until, watchedSince, isOpen }) => until === now && (isOpen || watchedSince));
    for (const { isOpen: _, ...span } of lasting) logSpans(tx, [{ ...span, watchedSince: life.watchedSince }]);
    logEvent(tx, { kind: "watched", at: now, service, name, since: life.watchedSince });
  }
  const [since, logged] = joinStretches(past.coverage ?? []).findLast(([, last]) => last <= now) ?? [];
  if (since === undefined || logged === undefined) return;
  const last = lastRun <= now && lastRun - logged < RUNS_LOGGED_EVERY ? Math.max(logged, lastRun) : logged;
  logEvent(tx, { kind: "runs", at: isSteady(tx, last) ? now : last, since });
}

export function pastOf(events: Event[]): Required<Past> {
  const spans = ofKind("span", events);
  const ended = new Set(spans.map(({ incident, since }) => `${incident} ${since}`));
  const marks = events.flatMap((event: Event): PastSpan[] => {
    if (event.kind === "watched" || event.kind === "unwatched") {
      const { service, name, at: until, since: watchedSince } = event;
      // One of no length lasts on.
      const since = event.kind === "watched" ? until - 1 : until;
      return [{ service, name, status: "unwatched", since, until, message: "", watchedSince }];
    }
    if (event.kind !== "failed" && event.kind !== "degraded") return [];
    const { service, name, kind: status, incident, message, at } = event;
    if (ended.has(`${incident} ${at}`)) return [];
    return [{ service, name, status, since: at, until: at, incident, message, isOpen: true }];
  });
  return { spans: [...spans, ...marks], coverage: stretchesIn(events) };
}

export function stretchesIn(events: Event[]): [number, number][] {
  return joinStretches(events.flatMap((event) => (event.kind === "runs" ? [[event.since, event.at] as const] : [])));
}

/** When runs came, by the log and the state together. */
export function coverageOf({ state, now }: Snapshot, { spans, coverage = [] }: Past): [number, number][] {
  const known = joinStretches([...coverage, ...state.coverage].filter(([first]) => first <= now));
  // A migrated span may be older than all that is known of runs. It shows that they came.
  const start = known[0]?.[0] ?? now;
  const earlier = spans.filter(
    ({ until, watchedSince, isOpen }) => until < start && watchedSince === undefined && !isOpen,
  );
  if (earlier.length === 0) return known;
  const first = earlier.reduce((least, { since }) => Math.min(least, since), start);
  return [[first, earlier.reduce((most, { until }) => Math.max(most, until), first)], ...known];
}

function joinStretches(stretches: (readonly [number, number])[]): [number, number][] {
  const joined: [number, number][] = [];
  for (const [first, last] of stretches.toSorted((a, b) => a[0] - b[0])) {
    const before = joined.at(-1);
    if (before && first <= before[1]) before[1] = Math.max(before[1], last);
    else joined.push([first, last]);
  }
  return joined;
}

interface Life {
  service: Service;
  watchedSince: number;
  /** Those that have ended and those that have not, in order of their start. */
  spans: PastSpan[];
}

interface Lives {
  of(id: string): Life | undefined;
  /** Of each service that the state or the log knows. */
  all(): Life[];
}

/** Each is put together when it is first asked for. */
export function livesOf(snapshot: Snapshot, { spans }: Past): Lives {
  const { services } = snapshot.state;
  const logged = groupBy(spans, ({ service }) => service);
  const made = new Map<string, Life | undefined>();
  function of(id: string): Life | undefined {
    if (!made.has(id)) made.set(id, lifeOf(snapshot, services.get(id), logged.get(id) ?? []));
    return made.get(id);
  }
  return { of, all: () => [...new Set([...services.keys(), ...logged.keys()])].flatMap((id) => of(id) ?? []) };
}

function lifeOf(snapshot: Snapshot, known: Service | undefined, logged: PastSpan[]): Life | undefined {
  const spans: PastSpan[] = [];
  const isStateLost = snapshot.state.services.size === 0;
  let watchedSince = known?.watchedSince ?? Infinity;
  inOrder(logged).forEach((span, index) => {
    const next = logged[index + 1];
    // When the state began to know it again, if it had forgotten it.
    const knownAgain = next?.watchedSince ?? known?.watchedSince ?? (isStateLost ? snapshot.now : span.until);
    const goesOn = (): boolean => logged.slice(index + 1).some(({ incident }) => incident === span.incident);
    if (span.isOpen && (knownAgain <= span.since || goesOn())) return;
    // A state that has known the service ever since has ended the span itself, if under another clock.
    if (span.isOpen && known && (known.incident?.id === span.incident || known.watchedSince <= span.since)) return;
    const lastsOn = span.isOpen || (span.status === "unwatched" && span.since === span.until);
    spans.push(lastsOn ? { ...span, until: Math.max(span.until, knownAgain) } : span);
    const isEarlierLife = span.until < watchedSince;
    watchedSince = Math.min(watchedSince, span.watchedSince ?? (isEarlierLife ? span.since : Infinity));
  });
  const service = known ?? forgottenService(spans, watchedSince);
  if (!service) return undefined;
  const present = [...presentSpans(snapshot, service), ...unknownSpans(snapshot, service, snapshot.now)];
  return { service, watchedSince, spans: joinOutages(inOrder(spans.concat(present))) };
}

/** They mostly come in order, and to see that costs far less than a sort. */
function inOrder(spans: PastSpan[]): PastSpan[] {
  const compare = (a: Span, b: Span): number => a.since - b.since || a.until - b.until;
  return spans.every((span, index) => compare(spans[index - 1] ?? span, span) <= 0) ? spans : spans.sort(compare);
}

function forgottenService(spans: Span[], watchedSince: number): Service | undefined {
  const last = spans.at(-1);
  if (!last) return undefined;
  const { service: id, name, until } = last;
  return { id, name, watchedSince, unwatchedSince: until, resultAt: until, recent: "", subscriptions: [] };
}

function presentSpans(snapshot: Snapshot, { id: service, name, incident, unwatchedSince }: Service): Span[] {
  const common = { service, name, until: snapshot.now };
  if (!incident)
    return unwatchedSince === undefined ? [] : [{ ...common, status: "unwatched", since: unwatchedSince, message: "" }];
  const { id, status, statusSince, message } = incident;
  return splitByMaintenance(snapshot, { ...common, incident: id, status, since: statusSince, message });
}
