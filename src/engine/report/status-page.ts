import { hostname } from "node:os";
import type { PageConfig } from "../../core/model/config.ts";
import { ofKind, type Span } from "../../core/model/events.ts";
import type { Service } from "../../core/model/service.ts";
import { daysShown, latestOutages, type RecentHistory, type Totals, totalsOf } from "../../core/report/days.ts";
import type { Overview } from "../../core/report/overview.ts";
import { pageContent } from "../../core/report/page.ts";
import { renderPage } from "../../output/page.ts";
import { dayOf } from "../../store/log/days.ts";
import { readEvents } from "../../store/log/read.ts";
import { unlessUnreadable } from "../../store/log-file.ts";
import { resultsReader } from "../../store/runs.ts";
import { DAY } from "../../time/duration.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { readHistory } from "./status.ts";

export function buildPage(
  snapshot: StoreSnapshot,
  overview: Overview,
  history: RecentHistory,
  page: PageConfig,
): string {
  const readResults = resultsReader(snapshot.dir);
  return renderPage({
    ...page,
    ...pageContent(overview, page, hostname()),
    snapshot,
    history,
    latestRuns: ({ id }, limit) => unlessUnreadable(() => readResults(id, limit), snapshot.faults),
  });
}

/** It reads the summaries of the days shown, and no day itself but for the messages of the incidents that are listed. */
export function readRecentHistory(snapshot: StoreSnapshot): RecentHistory {
  const days = daysShown(snapshot);
  const start = days[0]?.from ?? snapshot.now;
  // An open incident that has changed its status has its earlier parts in the log.
  const began = [...snapshot.state.services.values()].map(({ incident }) =>
    incident && incident.since < incident.statusSince ? incident.since : start,
  );
  const history = readHistory(
    snapshot,
    began.reduce((a, b) => Math.min(a, b), start),
    (since, until) => days.some(({ from }) => since < from && from < until),
  );
  const read = new Map<number, Span[]>();
  const spansOn = (day: number): Span[] => {
    const readAll = (): Span[] => ofKind("span", readEvents(snapshot.dir, day * DAY, (day + 1) * DAY - 1, ["span"]));
    const spans = read.get(day) ?? unlessUnreadable(readAll, snapshot.faults);
    read.set(day, spans);
    return spans;
  };
  const known = new Map<Service, Totals>();
  const totals = (service: Service): Totals => {
    const own = known.get(service) ?? totalsOf(history, service, start, snapshot.now);
    known.set(service, own);
    return own;
  };
  return {
    days,
    uptimes: (service) => days.map(({ from, to }) => history.uptime(service, from, to)),
    uptime: (service) => totals(service).uptime,
    outages: (services) => latestOutages(history, services.map(totals), start),
    messageOf({ id }, { message, status, since, until = snapshot.now }) {
      const isOwn = (span: Span): boolean =>
        span.service === id && span.status === status && span.since >= since && span.until <= until;
      for (let day = dayOf(until); message === "" && day >= dayOf(since); day--) {
        const span = spansOn(day).findLast(isOwn);
        if (span) return span.message;
      }
      return message;
    },
  };
}
