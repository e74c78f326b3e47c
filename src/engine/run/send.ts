import { deliveryTime } from "../../channels/deliver.ts";
import type { Channel, FullConfig } from "../../config/model.ts";
import type { DeliveryResult, Notice } from "../../core/model/notice.ts";
import { type Batch, claimBatches, recordDelivery } from "../../core/notify/dispatch.ts";
import { stampOf } from "../../core/notify/stamps.ts";
import { MINUTE } from "../../time/duration.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { World } from "./world.ts";

export type ChannelResult = DeliveryResult & { channel: string };

/** What each channel is to be sent now. Its claim lasts as long as the sending may take. */
export function claimChannels(tx: StoreTransaction, { identity, store }: World): Batch<Channel>[] {
  return claimBatches<Channel>(tx, identity(), (channel) => deliveryTime(channel) + MINUTE, store.stamps?.read);
}

export function sendBatches(world: World, session: Session, batches: Batch<Channel>[]): Promise<ChannelResult[]> {
  return Promise.all(batches.map((batch) => sendBatch(world, session, batch)));
}

/** Sends one channel its message, and records the answer at once: another channel may be slow. */
async function sendBatch(world: World, session: Session, batch: Batch<Channel>): Promise<ChannelResult> {
  const notices = batch.planned.map(({ notice }) => notice);
  const result = await send(world, session.loaded.config, batch.channel, notices);
  const stamps = batch.planned
    .filter(({ notice }) => result.accepted.includes(notice))
    .map((one) => stampOf(one, batch.channel));
  transact(session, (tx) => {
    recordDelivery(tx, batch, result, world.identity());
    if (!tx.canRemember) for (const stamp of stamps) tx.afterSave.push(() => world.store.stamps?.set(stamp, tx.now));
  });
  return result;
}

export async function send(
  world: World,
  config: FullConfig,
  channel: Channel,
  notices: Notice[],
): Promise<ChannelResult> {
  const { name, unusable } = channel;
  if (unusable) return { channel: name, accepted: [], error: unusable, rejected: true };
  const message = { host: config.host, sentAt: world.clock.now(), zone: config.zone, notices };
  return { ...(await world.send(config, channel, message)), channel: name };
}
