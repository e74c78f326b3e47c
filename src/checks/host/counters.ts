/** What the kernel's counters have gained since the last probe. */
import { uptime } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { read } from "./kernel-files.ts";

type Counts = Record<string, number>;

/** `at` is the time since the boot, which no change of the clock moves. */
const Sample = v.object({ boot: v.string(), at: v.number(), counts: v.record(v.string(), v.number()) });
type Sample = v.InferOutput<typeof Sample>;

/** Counters move in hundredths of a second, so a shorter span says little. */
const SHORTEST_SPAN = SECOND;

/** With no sample from this boot, it takes one and waits. A counter that is new has started from zero. */
export async function countSince(
  stored: unknown,
  count: () => Promise<Counts>,
  { signal }: Pick<ProbeContext, "signal">,
): Promise<{ gains: Counts; span: number; memo: Sample }> {
  const boot = (await read("/proc/sys/kernel/random/boot_id")).slice(0, 8);
  const sinceBoot = (): number => Math.round(uptime() * SECOND);
  const sample = async (): Promise<Sample> => ({ boot, counts: await count(), at: sinceBoot() });
  const first = v.is(Sample, stored) && stored.boot === boot && stored.at <= sinceBoot() ? stored : await sample();
  const wait = first.at + SHORTEST_SPAN - sinceBoot();
  if (wait > 0) await sleep(wait, undefined, { signal });
  const memo = await sample();
  const gains = Object.entries(memo.counts).map(([key, now]) => [key, Math.max(0, now - (first.counts[key] ?? 0))]);
  return { gains: Object.fromEntries(gains), span: Math.max(SHORTEST_SPAN, memo.at - first.at), memo };
}
