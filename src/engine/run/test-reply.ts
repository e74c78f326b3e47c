import { setTimeout as sleep } from "node:timers/promises";
import type { Channel, FullConfig } from "../../config/model.ts";
import type { DeliveryResult } from "../../core/model/notice.ts";
import { sourceOf } from "../../core/replies/offers.ts";
import { describeError } from "../../text/errors.ts";
import type { Table } from "../../text/json.ts";
import { formatDuration, MINUTE, SECOND } from "../../time/duration.ts";
import { excerpter } from "../store-access/clean.ts";
import { peekLatestState } from "../store-access/snapshot.ts";
import { readButton } from "./signing.ts";
import type { World } from "./world.ts";

const LONGEST_WAIT = 2 * MINUTE;
/** Polls draw on the same allowance as alerts. ntfy gives back one request in this time. */
const LONGEST_PAUSE = 5 * SECOND;

export interface TestReply {
  words?: string;
  error?: string;
}

/** Polls until the test is answered. It never moves the cursor, so it takes no reply from the runs. */
export async function awaitTestReply(
  world: World,
  config: FullConfig,
  channel: Channel,
  key: string,
  { receipts = [] }: DeliveryResult,
): Promise<TestReply> {
  const { type, keys, replySource } = channel;
  const excerpt = excerpter(config);
  const wordsIn = (item: Table): string | undefined => {
    const heard = type.replies?.read(keys, item);
    if (heard?.kind === "button") return readButton(key, config, heard.body)?.words;
    return heard?.kind === "words" && receipts.some(({ id }) => id === heard.receipt) ? heard.words : undefined;
  };
  const cursor = sourceOf({ state: peekLatestState(world.store) }, replySource)?.cursor;
  const elapsed = world.clock.stopwatch();
  try {
    for (let pause = SECOND; elapsed() < LONGEST_WAIT; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      await sleep(pause);
      const words = (await world.poll?.(config, channel, { cursor, paged: [] }))?.items.map(wordsIn).find(Boolean);
      if (words) return { words: excerpt(words) };
    }
  } catch (error) {
    return { error: `cannot read its replies: ${excerpt(describeError(error))}` };
  }
  return { error: `no reply came within ${formatDuration(LONGEST_WAIT)}` };
}
