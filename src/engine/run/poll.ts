import type { Channel } from "../../config/model.ts";
import { type Polled, type Reply, takeReplies } from "../../core/replies/act.ts";
import type { Poll } from "../../core/replies/offers.ts";
import { describeError } from "../../text/errors.ts";
import { excerpter } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { readButton } from "./signing.ts";
import type { Change } from "./under-way.ts";
import type { Tick } from "./world.ts";

const LONGEST_NAME = 64;

/** Asks one source for its replies. Junk is dropped here, outside the lock. It never throws. */
export async function pollSource(
  run: Tick,
  snapshot: StoreSnapshot,
  poll: Poll<Channel>,
): Promise<{ change: Change; isPartial?: boolean }> {
  const polled: Polled = await ask(run, snapshot, poll).catch((error) => ({
    error: excerpter(snapshot.config)(describeError(error)),
  }));
  return {
    change: (tx) => takeReplies(tx, poll, polled, run.start),
    isPartial: "replies" in polled && polled.isPartial,
  };
}

async function ask({ world }: Tick, { config, state }: StoreSnapshot, poll: Poll<Channel>): Promise<Polled> {
  const [first] = poll.channels;
  const { cursor, isPartial, items = [] } = (first && (await world.poll?.(config, first, poll))) ?? {};
  const key = state.replies?.key;
  const read = ({ name: channel, type, keys }: Channel, item: (typeof items)[number]): Reply[] => {
    const heard = type.replies?.read(keys, item);
    if (!heard) return [];
    if (heard.kind !== "button")
      return [{ ...heard, channel, by: heard.by && excerpter(config)(heard.by, LONGEST_NAME) }];
    const button = key && readButton(key, config, heard.body);
    return button ? [{ kind: "button", channel, at: heard.at, ...button }] : [];
  };
  return {
    cursor,
    isPartial,
    replies: items.flatMap((item) => poll.channels.flatMap((one) => read(one, item)).slice(0, 1)),
  };
}
