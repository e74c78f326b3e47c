/** A status page: one file that asks for no other. People publish it, so messages are on it only when asked for. */

import type { PageConfig } from "../core/model/config.ts";
import type { ResultRun } from "../core/model/run.ts";
import type { Service } from "../core/model/service.ts";
import { type Snapshot, tickOf } from "../core/model/snapshot.ts";

import { DAYS_SHOWN, type RecentHistory } from "../core/report/days.ts";
import { HEALTHS, type Health, isTrouble } from "../core/report/health.ts";
import type { Listing, PageContent } from "../core/report/page.ts";

import type { Outage } from "../core/report/uptime.ts";
import { cut, listSome, plural, withoutWords } from "../text/text.ts";
import { MINUTE, SECOND } from "../time/duration.ts";
import { formatLocal, formatUtc, zoneLabel } from "../time/zone.ts";
import { stateWords } from "./classes.ts";
import { html, type Markup } from "./html.ts";
import { AGE_SCRIPT, iconOf, STYLE } from "./page-assets.ts";
import { describeUptime, formatRoughly, latencyPlot, uptimeBars, valuePlot } from "./page-charts.ts";

interface PageView extends PageConfig, PageContent {
  snapshot: Snapshot;
  history: RecentHistory;
  latestRuns(service: Service, limit: number): ResultRun[];
}

/** Each one's charts cost 7 KB of page and the reading of its latest runs, on every run. */
const MOST_CHARTED = 200;
const RUNS_PLOTTED = 100;
const PERIODS_LISTED = 10;
const LONGEST_MESSAGE = 400;
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const HEALTH_WORDS: Record<Health, string> = {
  failed: "failed",
  degraded: "degraded",
  maintenance: "in maintenance",
  unknown: "no data",
  ok: "ok",
};

export function renderPage(page: PageView): string {
  const { snapshot, listings, groups, announcement } = page;
  const { config, now } = snapshot;
  const { title = groups ? "Status" : config.host } = page;
  const { health, words } = headline(listings);
  const tick = tickOf(snapshot);
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta http-equiv="refresh" content="${Math.round(Math.max(tick, MINUTE) / SECOND)}">
      <title>${title}: ${words}</title>
      <link rel="icon" href="${iconOf(health)}">
      ${STYLE}
    </head>
    <body data-written="${now}" data-fresh-for="${Math.max(3 * tick, 5 * MINUTE)}">
    <main>
      <header><h1>${title}</h1><p>Updated ${time(page, now)} ${zoneLabel(now, config.zone)}</p></header>
      <p id="old" class="banner degraded" role="alert" hidden>
        <strong>This page is out of date</strong>
        <span>It was written <span id="age"></span>. What it shows may no longer be true.</span>
      </p>
      <p id="verdict" class="banner ${health}"><strong>${words}</strong><span>${tally(page)}</span></p>
      ${announcement !== undefined && html`<aside id="announcement"><h2>Announcement</h2>${announcement.split(/\n+/).map((line) => html`<p dir="auto">${line}</p>`)}</aside>`}
      ${page.maintenance.length > 0 && maintenance(page)}
      ${listings.length > 0 && services(page)}
      ${incidents(page)}
      <footer>Uptime counts maintenance and degraded time as up, and leaves out the time with no data.</footer>
    </main>
    ${AGE_SCRIPT}
    </body>
    </html>`.markup;
}

function headline(listings: Listing[]): { health: Health; words: string } {
  const has = (wanted: Health): boolean => listings.some(({ health }) => health === wanted);
  const health = HEALTHS.find(has) ?? "unknown";
  const { length: bad } = listings.filter((listing) => isTrouble(listing.health));
  if (bad > 0) return { health, words: `${plural(bad, "service")} ${bad === 1 ? "has a problem" : "have problems"}` };
  if (health === "maintenance") return { health, words: "Maintenance is under way" };
  if (health === "ok") return { health, words: "Everything is ok" };
  if (has("ok")) return { health: "ok", words: "No known problems" };
  return { health, words: listings.length > 0 ? "No data yet" : "Nothing is watched" };
}

/** "2 failed, 1 in maintenance, 9 ok". */
function tally(page: PageView): string {
  const counts = new Map<string, number>();
  for (const health of HEALTHS) {
    for (const listing of page.listings.filter((each) => each.health === health)) {
      const word = wordFor(page, listing);
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  return [...counts].map(([word, count]) => `${count} ${word}`).join(", ");
}

/** "stale" and "unreadable" tell the host's owner something, and a customer nothing. */
function wordFor({ groups }: PageView, { shown, health }: Listing): string {
  return !groups && shown && health !== "maintenance" ? stateWords(shown) : HEALTH_WORDS[health];
}

function maintenance(page: PageView): Markup {
  const items = page.maintenance.slice(0, PERIODS_LISTED).map(({ since, until, announcement, titles }) => {
    const isPlanned = since > page.snapshot.now;
    const isAll = titles.length > 1 && titles.length === page.listings.length;
    const when = until === undefined ? html`from ${time(page, since)}` : stretch(page, since, until);
    return html`<li>
      <div class="head"><h3>${isAll ? "All services" : listSome(titles, 8)}</h3>${isPlanned ? state("planned", "planned") : state("maintenance", "under way")}<small class="when">${when}</small></div>
      ${announcement !== undefined && prose(page, announcement)}
    </li>`;
  });
  const { length: all } = page.maintenance;
  return html`<section id="maintenance">
    <div class="title"><h2>Maintenance</h2>${all > items.length && html`<p>the next ${items.length} of ${all}</p>`}</div>
    <ul>${items}</ul>
  </section>`;
}

function services(page: PageView): Markup {
  const charted = new Set(page.listings.slice(0, MOST_CHARTED));
  const marks = (["ok", "degraded", "failed", "unknown"] as const).map(
    (health) => html`<span><i class="${health}"></i>${HEALTH_WORDS[health]}</span>`,
  );
  const sections = page.sections.map(
    ({ heading = "Services", listings }, index) => html`<section>
      <div class="title"><h2>${heading}</h2>${index === 0 && html`<p class="key" aria-hidden="true">${marks}</p>`}</div>
      <ul>${listings.map((listing) => serviceItem(page, listing, charted.has(listing)))}</ul>
    </section>`,
  );
  return html`<div id="services">${sections}</div>`;
}

function serviceItem(page: PageView, listing: Listing, isCharted: boolean): Markup {
  const { title, health, lasted, row, service } = listing;
  const { history } = page;
  const uptime = describeUptime(service && history.uptime(service));
  const remarks = [lasted !== undefined && `for ${formatRoughly(lasted)}`, !isCharted && service && uptime];
  // A bare `beat` has no duration to plot.
  const runs =
    isCharted && service && row?.record?.duration !== undefined ? page.latestRuns(service, RUNS_PLOTTED) : [];
  return html`<li>
    <div class="head"><h3>${title}</h3>${state(health, wordFor(page, listing))}<small>${remarks.filter(Boolean).join(", ")}</small></div>
    ${message(page, health === "maintenance" ? "" : (listing.shown?.reason ?? ""))}
    ${isCharted && html`<div class="charts">${uptimeBars(history.days, service ? history.uptimes(service) : [], uptime)}${(page.details && valuePlot(runs)) || latencyPlot(runs)}</div>`}
  </li>`;
}

function incidents(page: PageView): Markup {
  const listings = new Map(page.listings.flatMap((listing) => (listing.service ? [[listing.service, listing]] : [])));
  const { latest, count } = page.history.outages([...listings.keys()]);
  const items = latest.map(({ service, outage }) => {
    const listing = listings.get(service);
    return listing && incidentItem(page, listing, outage);
  });
  const shown = count > items.length ? `the latest ${items.length} of ${count}` : count;
  return html`<section id="incidents">
    <div class="title"><h2>Recent incidents</h2>${count > 0 && html`<p>${shown} in ${DAYS_SHOWN} days</p>`}</div>
    <ul>${count > 0 ? items : html`<li><small>None in the last ${DAYS_SHOWN} days.</small></li>`}</ul>
  </section>`;
}

function incidentItem(page: PageView, { title, health, service }: Listing, outage: Outage): Markup {
  const { status, since, until, lasted } = outage;
  const words = page.details && service ? page.history.messageOf(service, outage) : "";
  const badge =
    until === undefined
      ? html`${state(health, "ongoing")}<small>${HEALTH_WORDS[health]}, began ${formatRoughly(page.snapshot.now - since)} ago</small>`
      : html`${state("resolved", "resolved")}<small>${status} for ${formatRoughly(lasted)}</small>`;
  return html`<li>
    <div class="head"><h3>${title}</h3>${badge}<small class="when">${time(page, since)}</small></div>
    ${message(page, words)}
  </li>`;
}

function state(look: Health | "planned" | "resolved", word: string): Markup {
  return html`<span class="state ${look}">${word}</span>`;
}

/** The one way by which a message gets onto the page. */
function message(page: PageView, text: string): Markup | false {
  return page.details && text !== "" && prose(page, text);
}

/** Text that was not written for this page, and so may name what is kept off it. */
function prose({ unlisted }: PageView, text: string): Markup {
  return html`<p class="message" dir="auto">${cut(withoutWords(text, unlisted), LONGEST_MESSAGE)}</p>`;
}

/** An end on the same day needs no date. */
function stretch(page: PageView, since: number, until: number): Markup {
  const [start, end] = [since, until].map((at) => formatLocal(at, page.snapshot.config.zone).split(" "));
  return html`${time(page, since)} to ${time(page, until, start?.[0] === end?.[0] ? end?.[1] : undefined)}`;
}

function time({ snapshot }: PageView, at: number, words = formatLocal(at, snapshot.config.zone)): Markup {
  return html`<time datetime="${formatUtc(at)}">${words}</time>`;
}
