/** Which alerts can be answered, and when a run asks for the answers. */

import { cut, listSome } from "../../text/text.ts";
import { DAY } from "../../time/duration.ts";
import { type ChannelConfig, isOurs } from "../model/config.ts";
import type { Notice } from "../model/notice.ts";
import type { Paged, ReplyState, Ticket } from "../model/reply.ts";
import type { Service } from "../model/service.ts";
import type { DeepReadonly, Snapshot, Transaction } from "../model/snapshot.ts";
import { RUNS_UNTIL_DEAD } from "../notify/channels.ts";
import type { PlannedNotice } from "../notify/planned.ts";
import { openAlert, subscriptionOf } from "../notify/subscription.ts";

export const BUTTON_LIFE = DAY;
/** Of each list that lets an answer act. They are cut by number and not by age, so that no wrong clock empties them. */
export const REMEMBERED = 200;

/** One request for replies. Channels that share a bot or a topic share it, since one would take the other's. */
export interface Poll<C extends ChannelConfig = ChannelConfig> {
  source: string;
  channels: C[];
  cursor?: string;
  paged: Paged[];
}

export function replyState({ state }: Transaction): ReplyState {
  state.replies ??= {};
  return state.replies;
}

/** Gives each alert of a batch its serial, and returns them by the ids of the notices. It is saved before the sending. */
export function offerReplies({ state }: Transaction, planned: PlannedNotice[]): Map<string, number> {
  const serials = new Map<string, number>();
  for (const { about, notice, service } of planned) {
    const incident = about && state.services.get(service.id)?.incident;
    if (!incident) continue;
    const serial = ++state.sequence;
    incident.offers = [...(incident.offers ?? []), serial].slice(-REMEMBERED);
    serials.set(notice.id, serial);
  }
  return serials;
}

/** For a message with these notices, if any of them can be answered. */
export function ticketFor(
  channel: string,
  notices: Notice[],
  serials: ReadonlyMap<string, number>,
  at: number,
): Ticket | undefined {
  const alerts = notices.filter(({ id }) => serials.has(id));
  if (alerts.length === 0) return undefined;
  const own = alerts.flatMap(({ id }) => serials.get(id) ?? []);
  const names = alerts.map(({ name }) => cut(name, 30));
  return { channel, first: Math.min(...own), last: Math.max(...own), at, about: listSome(names, 2) };
}

export function noteReceipt(tx: Transaction, receipt: string, ticket: Ticket): void {
  const own = replyState(tx);
  own.sent = [...(own.sent ?? []), { receipt, ticket }].slice(-REMEMBERED);
}

/** Whether a reply could call off the service's next alert. None can once the incident is worse than people know. */
export function isAnswerable({ incident }: Service): boolean {
  return (incident?.offers?.at(-1) ?? 0) > (incident?.outdatedOffer ?? 0);
}

/** Whether the pager has the service's incident open, as it now is. */
export function isPaged(service: Service, channel: string): boolean {
  const alert = openAlert(subscriptionOf(service, channel));
  return alert !== undefined && alert.about === service.incident?.id && alert.status === service.incident.status;
}

/** There are none while no open incident can be answered. */
export function pollsDue<C extends ChannelConfig>(snapshot: Snapshot & { config: { channels: C[] } }): Poll<C>[] {
  const { config, state } = snapshot;
  const channels: C[] = config.channels;
  const listening = channels.filter(({ replySource }) => replySource);
  // A run that cannot remember would act on the same reply again and again.
  if (listening.length === 0 || snapshot.canRemember === false) return [];
  const open = [...state.services.values()].filter((service) => service.incident && isOurs(config, service));
  const polls = new Map<string, Poll<C>>();
  for (const channel of listening) {
    const { name, style, replySource: source = "" } = channel;
    const paged = style === "pager" ? open.flatMap((service) => pagedAs(snapshot, service, name)) : [];
    if (style === "pager" ? paged.length === 0 : !open.some(({ incident }) => incident?.offers)) continue;
    const poll = polls.get(source) ?? { source, channels: [], cursor: sourceOf(snapshot, source)?.cursor, paged: [] };
    poll.channels.push(channel);
    poll.paged.push(...paged);
    polls.set(source, poll);
  }
  return [...polls.values()];
}

function pagedAs({ config }: Snapshot, service: Service, channel: string): Paged[] {
  if (!service.incident || !isPaged(service, channel)) return [];
  const { host, name } = subscriptionOf(service, channel).alias ?? { host: config.host, name: service.name };
  return [{ incident: service.incident.id, host, name }];
}

type Source = DeepReadonly<NonNullable<ReplyState["sources"]>[number]>;

export function sourceOf({ state }: Pick<Snapshot, "state">, id: string | undefined): Source | undefined {
  return state.replies?.sources?.find((source) => source.id === id);
}

export function noteSource(tx: Transaction, source: Source): void {
  const own = replyState(tx);
  own.sources = [...(own.sources ?? []).filter(({ id }) => id !== source.id), source].slice(-REMEMBERED);
}

export function keepsFailing(snapshot: Snapshot, { source }: Poll): boolean {
  return (sourceOf(snapshot, source)?.failures ?? 0) >= RUNS_UNTIL_DEAD;
}

/** The polls that keep failing. With nothing to answer, they are no fault. */
export function failingPolls(snapshot: Snapshot): { source: string; channel?: string; error?: string }[] {
  return pollsDue(snapshot)
    .filter((poll) => keepsFailing(snapshot, poll))
    .map(({ source, channels }) => ({ source, channel: channels[0]?.name, error: sourceOf(snapshot, source)?.error }));
}
