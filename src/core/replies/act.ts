/** What a reply does. Its effect, its confirmation and the note that it has acted are saved together. */

import { formatNear } from "../../time/zone.ts";
import { acknowledge, ackOn } from "../incidents/acks.ts";
import { holdOn } from "../incidents/holds.ts";
import { addMute, muteOn } from "../incidents/mutes.ts";
import { type ChannelConfig, isOurs, SELF } from "../model/config.ts";
import { logEvent, logHold } from "../model/events.ts";
import { type Command, type Heard, parseCommand, type Ticket } from "../model/reply.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import { addAnswer } from "../notify/news.ts";
import { applyTo, openAlert, subscriptionOf } from "../notify/subscription.ts";
import { askForFix } from "../services/fixes.ts";
import { watch } from "../services/sync.ts";
import { BUTTON_LIFE, isPaged, noteSource, type Poll, REMEMBERED, replyState, sourceOf } from "./offers.ts";

/** A button is one whose signature has been checked. */
export type Reply = { channel: string } & (
  | Exclude<Heard, { kind: "button" }>
  | { kind: "button"; words: string; ticket: Ticket; at?: number }
);

export type Polled = { cursor?: string; replies: Reply[]; isPartial?: boolean } | { error: string };

/** `start` is that of the run. */
export function takeReplies(tx: Transaction, { source: id, cursor }: Poll, polled: Polled, start: number): void {
  const before = sourceOf(tx, id);
  // An overlapping run has read the same, and acted on it.
  if (before?.cursor !== cursor) return;
  if ("error" in polled) {
    noteSource(tx, { id, cursor, failures: (before?.failures ?? 0) + 1, error: polled.error });
    return;
  }
  noteSource(tx, { id, cursor: polled.cursor ?? cursor, failures: 0 });
  for (const reply of polled.replies) {
    if (reply.kind === "ack") takePagerAck(tx, reply);
    else takeCommand(tx, reply, start);
  }
}

function takePagerAck(tx: Transaction, { channel, ...ack }: Extract<Reply, { kind: "ack" }>): void {
  const service = [...tx.state.services.values()].find(({ incident }) => incident?.id === ack.incident);
  const incident = service?.incident;
  if (!incident || !isPaged(service, channel) || incident.pagerAcks?.includes(ack.id)) return;
  // The pager shows it for as long as it lasts there, which must not undo an `ack --undo` here.
  incident.pagerAcks = [...(incident.pagerAcks ?? []), ack.id].slice(-REMEMBERED);
  if (ack.isEcho || ackOn(tx, service)) return;
  const left = (ack.until ?? 0) - tx.now;
  acknowledge(tx, service.id, { by: ack.by ?? channel, for: left > 0 ? left : undefined });
  if (incident.ack && left > 0) incident.ack.lapsesIn = channel;
  applyTo(service, channel, { type: "ack accepted", serial: incident.ack?.serial });
}

/** One reply, as it bears on each service. */
interface Request {
  command: Command;
  ticket: Ticket;
  channel: ChannelConfig;
  by: string;
  /** When it was made. */
  at: number;
  start: number;
}

function takeCommand(tx: Transaction, reply: Exclude<Reply, { kind: "ack" }>, start: number): void {
  const { config, state, now } = tx;
  const isButton = reply.kind === "button";
  const ticket = isButton
    ? reply.ticket
    : state.replies?.sent?.findLast((one) => one.receipt === reply.receipt)?.ticket;
  const command = parseCommand(reply.words);
  const named = (name?: string): ChannelConfig | undefined => config.channels.find((one) => one.name === name);
  const channel = named(ticket?.channel) ?? named(reply.channel);
  if (!ticket || !command || !channel || (isButton && !useButton(tx, ticket, reply.words))) return;

  const by = (!isButton && reply.by) || channel.name;
  const words = reply.words.trim().toLowerCase();
  const tell = (service: Service, outcome: string): void => void addAnswer(tx, service, outcome, channel.name);
  const log = ({ id, name }: Pick<Service, "id" | "name">, more = ""): void =>
    logEvent(tx, { kind: "reply", at: now, service: id, name, message: `"${words}" from ${by}${more}` });
  const isIn = (serial: number): boolean => ticket.first <= serial && serial <= ticket.last;
  const services = [...state.services.values()].filter(
    (one) => isOurs(config, one) && one.incident?.offers?.some(isIn),
  );
  const refusal =
    services.length === 0
      ? "that incident is over"
      : isButton && now > ticket.at + BUTTON_LIFE
        ? "the button has expired"
        : command.verb === "fix" && !channel.takesFix && '"fix" is not among the buttons of this channel';
  if (refusal) {
    const self = watch(tx, SELF);
    const alert = `the alert of ${formatNear(ticket.at, now, config.zone)} about ${ticket.about}`;
    for (const service of services.length > 0 ? services : [self]) log(service, ` did nothing: ${refusal}`);
    tell(self, `"${words}" on ${alert} did nothing: ${refusal}`);
    return;
  }
  // The service's clock is believed only where it agrees with ours.
  const at = reply.at !== undefined && ticket.at <= reply.at && reply.at <= now ? reply.at : now;
  for (const service of services) {
    log(service);
    const outcome = carryOut(tx, service, { command, ticket, channel, by, at, start });
    if (outcome) tell(service, outcome);
  }
}

/** Returns false if it has acted before. */
function useButton(tx: Transaction, { first }: Ticket, words: string): boolean {
  const own = replyState(tx);
  const { used = [], forgotten = 0 } = own;
  if (first <= forgotten || used.some((one) => one.first === first && one.words === words)) return false;
  const all = [...used, { first, words }].sort((a, b) => a.first - b.first);
  own.used = all.slice(-REMEMBERED);
  own.forgotten = all.at(-REMEMBERED - 1)?.first ?? own.forgotten;
  return true;
}

/** Returns what to tell the channel now. Otherwise it hears by the notice of the acknowledgement, or of the result. */
function carryOut(tx: Transaction, service: Service, request: Request): string | undefined {
  const { command, ticket, channel, by, at, start } = request;
  const { incident } = service;
  const time = (at: number): string => formatNear(at, tx.now, tx.config.zone);
  switch (command.verb) {
    case "ack": {
      if (ticket.first <= (incident?.outdatedOffer ?? 0))
        return "not acknowledged, since it has got worse after that alert. Answer the newest one";
      acknowledge(tx, service.id, { by, for: command.length });
      const subscription = subscriptionOf(service, channel.name);
      const isAnnounced = openAlert(subscription) && subscription.ackTold !== incident?.ack?.serial;
      return isAnnounced && !holdOn(tx, service, channel) ? undefined : `acknowledged by ${by}`;
    }
    case "mute": {
      const until = at + command.length;
      const longer = muteOn(tx, service)?.until ?? 0;
      if (longer >= until) return `already muted until ${time(longer)}`;
      if (until <= tx.now) return `not muted, since the mute would have ended at ${time(until)}`;
      addMute(tx, [service], { since: tx.now, until, reason: `asked for by ${by}` });
      logHold(tx, [service], { kind: "mute", until, by });
      return `muted until ${time(until)} by ${by}`;
    }
    case "recheck":
      service.recheck = { since: start, channels: [...new Set([...(service.recheck?.channels ?? []), channel.name])] };
      return undefined;
    case "fix": {
      const refusal = askForFix(tx, service.id, { by, channel: channel.name });
      return refusal && `not fixed: ${refusal}`;
    }
  }
}
