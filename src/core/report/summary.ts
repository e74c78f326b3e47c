/** A channel's `summary`: a few lines about the time since the last one. */

import { listSome, plural } from "../../text/text.ts";
import { nextScheduled } from "../../time/cron.ts";
import { formatLasted } from "../../time/duration.ts";
import { formatNear } from "../../time/zone.ts";
import { holdOn } from "../incidents/holds.ts";
import { SELF } from "../model/config.ts";
import { logNotice, ofKind } from "../model/events.ts";
import type { Snapshot, Transaction } from "../model/snapshot.ts";
import { channelState } from "../notify/channels.ts";
import { queueOwnNews } from "../notify/news.ts";
import { type Figures, figuresOf, type ServiceFigures } from "./figures.ts";
import type { Past } from "./past.ts";
import { formatShare, historyOf } from "./uptime.ts";

const MOST_SERVICES = 5;

/**
 * Queues the summaries that are due, as news. One that would be held is not yet written, or it would be out of date when
 * it came. `readPast` gives nothing where the history cannot be read.
 */
export function queueSummaries(tx: Transaction, readPast: (since: number) => Past | undefined): void {
  const { config, now } = tx;
  const self = tx.state.services.get(SELF);
  for (const channel of config.channels) {
    const { name, summary } = channel;
    if (summary === undefined) continue;
    const own = channelState(tx, name);
    const since = Math.min(own.summarizedAt ?? now, now);
    own.summarizedAt = since;
    if (nextScheduled(summary, since, config.zone) > now || (self && holdOn(tx, self, channel))) continue;
    own.summarizedAt = now;
    const past = readPast(since);
    const history = past && historyOf(tx, { ...past, spans: [...past.spans, ...ofKind("span", tx.journal.events)] });
    // An incident that this very run has opened belongs in it.
    const text = history
      ? describePeriod(tx, figuresOf(history, { since, until: now + 1 }))
      : 'there is no summary, since the history cannot be read; see "heartbeat report"';
    logNotice(tx, queueOwnNews(tx, text, [name]).notice);
  }
}

function describePeriod({ config, now }: Snapshot, { since, services, gaps }: Figures): string {
  const troubled = services.filter(({ incidents, open }) => incidents > 0 || open);
  const calm = services.filter((service) => service.name !== SELF && !troubled.includes(service));
  const unseen = calm.filter(({ uptime }) => uptime === undefined).map(({ name }) => name);
  const well = calm.length - unseen.length;
  const incidents = troubled.reduce((sum, service) => sum + service.incidents, 0);
  const idle = gaps.reduce((sum, gap) => sum + gap.until - gap.since, 0);
  const isAllWell = troubled.length + gaps.length + unseen.length === 0;
  return [
    `${isAllWell ? "all was well" : plural(incidents, "incident")} since ${formatNear(since, now, config.zone)}`,
    ...troubled.slice(0, MOST_SERVICES).map(describeService),
    troubled.length > MOST_SERVICES && `and ${troubled.length - MOST_SERVICES} more; see "heartbeat report"`,
    well > 0 && `${plural(well, troubled.length > 0 ? "other service" : "service")} had no incident`,
    unseen.length > 0 && `no result yet from ${listSome(unseen)}`,
    gaps.length > 0 && `heartbeat did not run for ${formatLasted(idle)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function describeService({ name, uptime = 1, incidents, downtime, open }: ServiceFigures): string {
  const down = downtime > 0 ? `down ${formatLasted(downtime)}, ${formatShare(uptime)} up` : "no downtime";
  return `${name}: ${plural(incidents, "incident")}, ${down}${open ? `, still ${open}` : ""}`;
}
