/**
 * Uptime, from the log. A service was up whenever it was watched, runs were coming, and it had no incident
 * outside maintenance. Time in which nobody looked counts neither for it nor against it.
 */

import { DAY } from "../../time/duration.ts";
import type { Span } from "../model/events.ts";
import type { Trouble } from "../model/incident.ts";
import type { Service } from "../model/service.ts";
import { type Snapshot, tickOf } from "../model/snapshot.ts";
import type { Gap } from "../model/state.ts";
import { gapsInRuns } from "../services/coverage.ts";
import { coverageOf, livesOf, type Past, type PastSpan } from "./past.ts";

/** Milliseconds. What they leave of a period is unknown. */
export interface Uptime {
  ok: number;
  degraded: number;
  failed: number;
}

export interface History {
  /** All that the state or the log knows, also those that are gone. */
  services: Service[];
  gaps: Gap[];
  uptime(service: Service, from: number, to: number): Uptime;
  /** For each incident that touches the period, how long it was failed within it. */
  downtimes(service: Service, from: number, to: number): number[];
  /** The oldest first. */
  outages(service: Service): Outage[];
  /** Of those that reach beyond that time, without the cost of making them. `lastSince` is the start of the last. */
  countOutages(service: Service, from: number): { count: number; lastSince: number };
}

/** A whole incident, with the worst status that it had and the last words for that. */
export interface Outage {
  name: string;
  status: Trouble;
  since: number;
  /** Absent while it lasts. */
  until?: number;
  /** For how long it had that status, outside maintenance and gaps in runs. */
  lasted: number;
  message: string;
  /** Set where it stands for several. */
  count?: number;
}

type TimeLooked = (until: number) => number;

export function historyOf(snapshot: Snapshot, past: Past): History {
  const covered = { ...snapshot, state: { ...snapshot.state, coverage: coverageOf(snapshot, past) } };
  const lookedUntil = timeLooked(covered);
  const lives = livesOf(snapshot, past);
  const spansOf = ({ id }: Service): PastSpan[] => lives.of(id)?.spans ?? [];
  let cursor = { spans: [] as Span[], from: 0, index: 0 };
  /** A page asks for one day after another, so the search goes on where the last one ended. */
  function firstReaching(spans: Span[], from: number): number {
    let index = cursor.spans === spans && cursor.from <= from ? cursor.index : 0;
    while ((spans[index]?.until ?? Infinity) < from) index++;
    cursor = { spans, from, index };
    return index;
  }
  /** Takes the period in pieces, each with the time in it that somebody looked. A piece with no span was ok. */
  function eachPiece(service: Service, from: number, to: number, take: (length: number, span?: Span) => void): void {
    const { spans = [], watchedSince = service.watchedSince } = lives.of(service.id) ?? {};
    const wasSeen = service.streak || service.resultAt !== undefined || watchedSince < service.watchedSince;
    if (!wasSeen) return;
    // Each moment is counted once, though a crash may have logged a span twice.
    let reached = Math.max(from, watchedSince);
    let looked = lookedUntil(reached);
    const advance = (until: number): number => {
      const before = looked;
      reached = Math.max(reached, Math.min(until, to));
      looked = lookedUntil(reached);
      return looked - before;
    };
    for (let index = firstReaching(spans, from); index < spans.length; index++) {
      const span = spans[index];
      if (!span || span.since >= to) break;
      if (span.until <= from && span.since < from) continue;
      take(advance(span.since));
      take(advance(span.until), span);
    }
    take(advance(to));
  }
  return {
    get services() {
      return lives.all().map(({ service }) => service);
    },
    gaps: gapsInRuns(covered),
    uptime(service, from, to) {
      const uptime = { ok: 0, degraded: 0, failed: 0 };
      eachPiece(service, from, to, (length, span) => {
        const status = span?.status ?? "ok";
        if (status !== "unwatched") uptime[status === "maintenance" ? "ok" : status] += length;
      });
      return uptime;
    },
    downtimes(service, from, to) {
      const byIncident = new Map<string | undefined, number>();
      eachPiece(service, from, to, (length, span) => {
        if (span?.status !== "failed" && span?.status !== "degraded") return;
        byIncident.set(span.incident, (byIncident.get(span.incident) ?? 0) + (span.status === "failed" ? length : 0));
      });
      return [...byIncident.values()];
    },
    outages: (service) => outagesOf(service, spansOf(service), lookedUntil),
    countOutages: (service, from) => countOutages(spansOf(service), from),
  };
}

/** The share of the known time in which it had not failed. Degraded is still up. */
export function shareUp({ ok, degraded, failed }: Uptime): number | undefined {
  const known = ok + degraded + failed;
  return known === 0 ? undefined : (ok + degraded) / known;
}

/** The period of the one figure that the terminal and the JSON give. */
export const RECENT_DAYS = 30;

export function recentShare(history: History, service: Service | undefined, now: number): number | undefined {
  return service && shareUp(history.uptime(service, now - RECENT_DAYS * DAY, now));
}

/** "99.98%". Rounded down, so that only a clean record reads 100%. */
export function formatShare(share: number): string {
  return share === 1 ? "100%" : `${(Math.min(Math.floor(share * 10_000 + 1e-6), 9999) / 100).toFixed(2)}%`;
}

/** Gives, for any moment, how much of the time before it runs were coming. A run vouches for one tick. */
function timeLooked(snapshot: Snapshot): TimeLooked {
  const tick = tickOf(snapshot);
  const stretches: { start: number; end: number; before: number }[] = [];
  let [reached, before] = [-Infinity, 0];
  for (const [first, last] of snapshot.state.coverage) {
    const [start, end] = [Math.max(first, reached), Math.min(last + tick, snapshot.now)];
    if (end <= start) continue;
    stretches.push({ start, end, before });
    [reached, before] = [end, before + end - start];
  }
  return (at) => {
    let low = 0;
    let high = stretches.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((stretches[middle]?.start ?? 0) <= at) low = middle + 1;
      else high = middle;
    }
    const stretch = stretches[low - 1];
    return stretch ? stretch.before + Math.min(at, stretch.end) - stretch.start : 0;
  };
}

/** The spans must be in order of their start. */
function outagesOf({ name, incident: open }: Service, spans: PastSpan[], lookedUntil: TimeLooked): Outage[] {
  const outages = new Map<string | undefined, Outage>();
  let reached = -Infinity;
  for (const { incident, status, since, until, message, count } of spans) {
    if (status === "unwatched" || status === "maintenance") continue;
    const outage = outages.get(incident) ?? { name, status, since, lasted: 0, message, count };
    if (status === "failed" && outage.status === "degraded") Object.assign(outage, { status, lasted: 0 });
    if (status === outage.status) {
      // A crash may have logged a span twice.
      outage.lasted += Math.max(0, lookedUntil(until) - lookedUntil(Math.max(since, reached)));
      outage.message = message;
    }
    reached = Math.max(reached, until);
    outage.until = open && incident === open.id ? undefined : until;
    outages.set(incident, outage);
  }
  return [...outages.values()];
}

function countOutages(spans: PastSpan[], from: number): { count: number; lastSince: number } {
  let [count, lastSince, reached, isCounted] = [0, -Infinity, -Infinity, false];
  let last: PastSpan | undefined;
  for (const span of spans) {
    // An outage has no ok time in it. That is far quicker to see than another id.
    if (span.since > reached) last = undefined;
    reached = Math.max(reached, span.until);
    if (span.status !== "failed" && span.status !== "degraded") continue;
    if (!last || last.incident !== span.incident) {
      lastSince = span.since;
      isCounted = false;
    }
    if (!isCounted && span.until >= from) {
      count += span.count ?? 1;
      isCounted = true;
    }
    last = span;
  }
  return { count, lastSince };
}
