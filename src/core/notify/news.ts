import { plural } from "../../text/text.ts";
import { formatNear } from "../../time/zone.ts";
import { aheadOf } from "../incidents/rota.ts";
import { isHubOutOfReach } from "../incidents/routing.ts";
import { type Config, isOurs, policyOf, SELF } from "../model/config.ts";
import { logNotice } from "../model/events.ts";
import type { Notice } from "../model/notice.ts";
import type { Result } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import { type DeepReadonly, newId, type Snapshot, type Transaction, tickOf } from "../model/snapshot.ts";
import type { News, State } from "../model/state.ts";
import { isDead } from "./channels.ts";
import { reachableChannels } from "./farewell.ts";
import { hasHeardOf, subscriptionOf } from "./subscription.ts";

/** Beyond these a channel's queue drops its oldest news, which the notifications log still has. */
const MOST_QUEUED = 1000;
const MOST_QUEUED_WHILE_DEAD = 100;

/** Queues news, and returns its notice. `target` is `last`, `none` or a channel; absent, all that take news. */
export function addNews(
  tx: Transaction,
  service: Service,
  message: string,
  target?: string,
  { outdated, due }: Pick<Result, "outdated" | "due"> = {},
): Notice {
  return queueNews(tx, service, message, { to: recipients(tx, service.id, target), target, outdated }, due);
}

/** Queues news for the channel that asked for it, whatever else that takes. With no channel, it is like any news. */
export function addAnswer(tx: Transaction, service: Service, message: string, channel?: string): Notice {
  if (channel === undefined) return addNews(tx, service, message);
  return queueNews(tx, service, message, { to: [channel], target: channel, isAnswer: true });
}

/** Queues the diagnosis of an incident, unless that is over. With no `target`, it goes wherever the alert went. */
export function addDiagnosis(
  tx: Transaction,
  service: Service,
  incident: string,
  message: string,
  target = "last",
): Notice | undefined {
  if (service.incident?.id !== incident) return undefined;
  if (target !== "last")
    return queueNews(tx, service, message, { to: recipients(tx, service.id, target), target, incident });
  const to = tx.config.channels.filter(({ style }) => style === "messages").map(({ name }) => name);
  return queueNews(tx, service, message, { to, incident });
}

/** News that is late says when it was for, whether the call, a hold or a channel has delayed it. */
export function asOfNow(
  snapshot: Snapshot,
  { notice, outdated }: DeepReadonly<Pick<News, "notice" | "outdated">>,
): Notice {
  const { config, now } = snapshot;
  if (outdated && outdated.at < now) return { ...notice, message: outdated.news, due: outdated.at };
  if (notice.due === undefined || now - notice.due <= tickOf(snapshot)) return notice;
  return { ...notice, message: `${notice.message}\n(this was for ${formatNear(notice.due, now, config.zone)})` };
}

/** Whether queued news is for this channel as things stand. */
export function isNewsFor({ to, target, incident }: DeepReadonly<News>, service: Service, channel: string): boolean {
  if (!to.includes(channel) || incident === undefined) return to.includes(channel);
  if (service.incident?.id !== incident) return false;
  return target !== undefined || hasHeardOf(subscriptionOf(service, channel), incident);
}

function queueNews(
  tx: Transaction,
  service: Service,
  message: string,
  route: Pick<News, "to" | "target" | "incident" | "isAnswer" | "outdated">,
  due?: number,
): Notice {
  const { state, now } = tx;
  const notice: Notice = {
    id: newId(tx),
    kind: "news",
    name: service.name,
    status: service.streak?.status ?? "ok",
    message,
    since: now,
    due,
  };
  logNotice(tx, asOfNow(tx, { notice }));
  if (route.to.length > 0) state.news.push({ service: service.id, notice, ...route });
  for (const channel of route.to) trimQueue(tx, channel);
  return notice;
}

/** News from heartbeat itself, for these channels whatever they take. */
export function queueOwnNews(tx: Transaction, message: string, to: string[]): News {
  const notice: Notice = { id: newId(tx), kind: "news", name: SELF, status: "ok", message, since: tx.now };
  const news = { service: SELF, notice, to };
  tx.state.news.unshift(news);
  return news;
}

function trimQueue(tx: Transaction, channel: string): void {
  const { state } = tx;
  const queue = state.news.filter(({ to }) => to.includes(channel));
  const most = isDead(tx, channel) ? MOST_QUEUED_WHILE_DEAD : MOST_QUEUED;
  const excess = queue.filter(({ dropped }) => !dropped).slice(0, -most);
  if (excess.length === 0) return;
  const gone = [...excess, ...queue.filter(({ dropped }) => dropped)];
  for (const news of gone) news.to = news.to.filter((name) => name !== channel);
  dropSettledNews(state);
  const dropped = gone.reduce((sum, news) => sum + (news.dropped ?? 1), 0);
  const message = `dropped ${plural(dropped, "older news item")} that could not be sent here; see "heartbeat notifications"`;
  queueOwnNews(tx, message, [channel]).dropped = dropped;
}

/** `last` passes over the channels whose last deliveries have failed. What other services send, and where, plays no part. */
export function recipients(snapshot: Snapshot, id: string, target?: string): string[] {
  const routed = newsTakers(snapshot.config, id, target);
  const isIdle = (channel: string): boolean =>
    snapshot.config.channels.some(({ name, standby }) => name === channel && standby) && !isHubOutOfReach(snapshot);
  // News does not go to the hub, so a standby channel gets what no other would.
  const takers = routed.every(isIdle) ? routed : routed.filter((name) => !isIdle(name));
  const working = takers.filter((name) => !isDead(snapshot, name));
  const all = target === "last" && working.length > 0 ? working : takers;
  // Of a rota, only the first in line that can take it.
  return all.filter((name) => !aheadOf(snapshot, name).some((other) => working.includes(other)));
}

/** The channels that may get a service's news. One with `after` must be the only one that is named. */
export function newsTakers(config: Config, id: string, target?: string): string[] {
  if (target === "none") return [];
  const wanted = target === undefined || target === "last" ? policyOf(config, id).channels : [target];
  const takers = config.channels
    .filter(
      ({ name, style, minStatus }) =>
        style === "messages" && minStatus !== "failed" && (wanted?.includes(name) ?? true),
    )
    .filter(({ after }) => !after || wanted?.length === 1);
  const skipsRooms =
    !wanted && config.checks.get(id)?.isPersonal && takers.some(({ audience }) => audience === "personal");
  return takers.filter(({ audience }) => !skipsRooms || audience !== "shared").map(({ name }) => name);
}

export function noteNewsAccepted({ state }: Transaction, { id }: Notice, channel: string): void {
  const news = state.news.find(({ notice }) => notice.id === id);
  if (news) Object.assign(news, { to: news.to.filter((name) => name !== channel), delivered: true });
  dropSettledNews(state);
}

/** News that has reached nobody goes elsewhere if its channel has left the config, or is dead and was not named. */
export function rerouteNews(tx: Transaction): void {
  const { config, state } = tx;
  const channels = reachableChannels(config);
  for (const news of state.news) {
    const service = state.services.get(news.service);
    if (!service || !isOurs(config, service)) continue;
    news.to = news.to.filter((channel) => channels.some(({ name }) => name === channel));
    const isStuck = news.to.every((channel) => news.target === "last" && isDead(tx, channel));
    if (news.incident !== undefined && news.incident !== service.incident?.id) news.to = [];
    else if (isStuck && !news.delivered && news.incident === undefined) news.to = recipients(tx, news.service, "last");
  }
  dropSettledNews(state);
}

function dropSettledNews(state: State): void {
  state.news = state.news.filter(({ to }) => to.length > 0);
}

export function unreadNews(why: string, news: string): string {
  return `(not read by the agent: ${why})\n${news}`;
}

/** Two pieces of news as one, with nothing said twice. */
export function together(earlier = "", later = ""): string {
  if (later.includes(earlier)) return later;
  return earlier.includes(later) ? earlier : `${earlier}\n${later}`;
}
