/** Whether the newest file is much smaller than those before it. */
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { median } from "../../core/model/measure.ts";
import { InputError } from "../../text/errors.ts";
import { formatSize } from "../../text/size.ts";
import { MINUTE, SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { inspect, type Match } from "../find-paths.ts";

const SIZES_KEPT = 7;
/** A file that grows within this time is still the same backup. */
const ONE_WRITING = 10 * MINUTE;
const JUST_CHANGED = 10 * SECOND;

/** The times and sizes of the files that passed, oldest first. One that failed never becomes the usual. */
const Memo = v.object({ limit: v.number(), sizes: v.array(v.tuple([v.number(), v.number()])) });
type Memo = v.InferOutput<typeof Memo>;

export function parsePercent(written: string): number {
  const percent = Number(/^\s*(\d+(?:\.\d+)?) ?%\s*$/.exec(written)?.[1]);
  if (!(percent > 0 && percent < 100)) throw new InputError('must be a share above 0% and under 100%, such as "50%"');
  return percent;
}

/** `older` are the glob's other matches, newest first. They stand in for a memo. Another limit starts afresh. */
export async function judgeShrink(
  newest: Match,
  older: Match[],
  limit: number,
  stored: unknown,
  context: ProbeContext,
): Promise<{ fault?: string; isGrowing?: boolean; memo: Memo }> {
  const entryOf = ({ stats }: Match): [number, number] => [Math.round(stats.mtimeMs), stats.size];
  const found = { limit, sizes: older.slice(0, SIZES_KEPT).reverse().map(entryOf) };
  const memo = !v.is(Memo, stored) ? found : stored.limit === limit ? stored : { limit, sizes: [] };
  const [changed, size] = entryOf(newest);
  const usual = median(memo.sizes.map(([, size]) => size)) ?? 0;
  const shrink = (100 * (usual - size)) / usual;
  if (shrink >= limit) {
    if (await isGrowing(newest, context)) return { isGrowing: true, memo };
    const seen = `has a size of ${formatSize(size)}, ${Math.floor(shrink)}% less than the usual ${formatSize(usual)}`;
    return { fault: `${seen}; expected it to shrink by under ${limit}%`, memo };
  }
  const others = memo.sizes.filter(([at, then]) => Math.abs(changed - at) > ONE_WRITING || then > size);
  return { memo: { limit, sizes: [...others, entryOf(newest)].slice(-SIZES_KEPT) } };
}

async function isGrowing({ path, stats }: Match, { now, signal }: ProbeContext): Promise<boolean> {
  if (Math.abs(now - stats.mtimeMs) > JUST_CHANGED) return false;
  await sleep(SECOND, undefined, { signal });
  return ((await inspect(path))?.stats.size ?? 0) > stats.size;
}
