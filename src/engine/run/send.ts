import { deliveryTime } from "../../channels/deliver.ts";
import type { Channel, FullConfig } from "../../config/model.ts";
import { isUrgent } from "../../core/incidents/holds.ts";
import type { DeliveryResult, Notice } from "../../core/model/notice.ts";
import { type Batch, claimBatches, recordDelivery } from "../../core/notify/dispatch.ts";
import { stampOf } from "../../core/notify/stamps.ts";
import { isAnswerable, noteReceipt, offerReplies, replyState, ticketFor } from "../../core/replies/offers.ts";
import type { Message } from "../../output/message.ts";
import { MINUTE } from "../../time/duration.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { World } from "./world.ts";

export type ChannelResult = DeliveryResult & { channel: string };

/** What lets a message be answered. */
interface Offer {
  key: string;
  /** By the ids of the alerts. */
  serials: ReadonlyMap<string, number>;
}

export interface Sending extends Batch<Channel> {
  urgent: string[];
  offer?: Offer;
}

/**
 * What each channel is to be sent now. Its claim lasts as long as the sending may take. While a reply may be about to
 * come in, the alerts that it could call off are left for a later round.
 */
export function claimChannels(tx: StoreTransaction, { identity, store }: World, mayHear = false): Sending[] {
  const batches = claimBatches<Channel>(
    tx,
    identity(),
    (channel) => deliveryTime(channel) + MINUTE,
    store.stamps?.read,
    ({ about, service }) => !(mayHear && about && isAnswerable(service)),
  );
  return batches.map(({ channel, planned }) => {
    const urgent = planned
      .filter(({ about, service }) => about && isUrgent(tx, service))
      .map(({ notice }) => notice.id);
    if (!channel.replySource || !tx.canRemember) return { channel, planned, urgent };
    const own = replyState(tx);
    own.key ??= crypto.randomUUID();
    return { channel, planned, urgent, offer: { key: own.key, serials: offerReplies(tx, planned) } };
  });
}

export function sendBatches(world: World, session: Session, batches: Sending[]): Promise<ChannelResult[]> {
  return Promise.all(batches.map((batch) => sendBatch(world, session, batch)));
}

/** Sends one channel its message, and records the answer at once: another channel may be slow. */
async function sendBatch(world: World, session: Session, batch: Sending): Promise<ChannelResult> {
  const notices = batch.planned.map(({ notice }) => notice);
  const result = await send(world, session.loaded.config, batch.channel, notices, batch);
  const { channel, offer } = batch;
  const stamps = batch.planned
    .filter(({ notice }) => result.accepted.includes(notice))
    .map((one) => stampOf(one, batch.channel));
  transact(session, (tx) => {
    recordDelivery(tx, batch, result, world.identity());
    for (const { id, notices } of result.receipts ?? []) {
      const ticket = offer && ticketFor(channel.name, notices, offer.serials, tx.now);
      if (ticket) noteReceipt(tx, id, ticket);
    }
    if (!tx.canRemember) for (const stamp of stamps) tx.afterSave.push(() => world.store.stamps?.set(stamp, tx.now));
  });
  return result;
}

export async function send(
  world: World,
  config: FullConfig,
  channel: Channel,
  notices: Notice[],
  { urgent, offer }: Partial<Sending> = {},
): Promise<ChannelResult> {
  const { name, unusable } = channel;
  if (unusable) return { channel: name, accepted: [], error: unusable, rejected: true };
  const message: Message = { host: config.host, sentAt: world.clock.now(), zone: config.zone, notices, urgent };
  const labels = offer && channel.type.replies?.buttons?.(channel.keys);
  if (labels) {
    const { signButton } = await import("./signing.ts");
    message.buttons = (part) => {
      const ticket = ticketFor(name, part, offer.serials, message.sentAt);
      return ticket
        ? labels.map((words) => ({ label: words, body: signButton(offer.key, config, { words, ticket }) }))
        : [];
    };
  }
  return { ...(await world.send(config, channel, message)), channel: name };
}
