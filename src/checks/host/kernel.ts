/** What Linux tells in /proc and /sys. Other systems have no such files. */

import { promises as fs } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { isMissing } from "../../system/files.ts";
import { type Mount, parseMounts } from "../../system/mounts.ts";
import { SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";

/** Empty if there is no such file. */
export function read(...path: string[]): Promise<string> {
  return fs.readFile(join(...path), "utf8").catch((error) => (isMissing(error) ? "" : Promise.reject(error)));
}

/** The name at the start of each line, with the last number on it. */
export async function readCounters(...path: string[]): Promise<Record<string, number>> {
  const lines = (await read(...path)).matchAll(/^(\w+)[:\s].*?(\d+)(?: kB)?$/gm);
  return Object.fromEntries([...lines].map(([, name, amount]) => [name, Number(amount)]));
}

export async function readMounts(root: string): Promise<Mount[]> {
  return parseMounts(await read(root, "/proc/self/mountinfo"));
}

/** lxcfs mounts files with a guest's own figures over some of those in /proc. The rest stay the host's. */
export async function isGuestView(root: string, file: string): Promise<boolean> {
  return (await readMounts(root)).some(({ path }) => path === file);
}

type Counts = Record<string, number>;

/** `at` is the time since the boot, which no change of the clock moves. */
const Sample = v.object({ boot: v.string(), at: v.number(), counts: v.record(v.string(), v.number()) });
type Sample = v.InferOutput<typeof Sample>;

/** Counters move in hundredths of a second, so a shorter span says little. */
const SHORTEST_SPAN = SECOND;

/**
 * What counters have gained since the last probe. With no sample from this boot, it takes one and waits. A counter that
 * is new has started from zero.
 */
export async function countSince(
  count: () => Promise<Counts>,
  { memo: stored, signal }: ProbeContext,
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
