/** A service in a restart loop is often up at the moment it is probed. Only its supervisor's records show the loop. */
import * as v from "valibot";
import { elapsed, MINUTE } from "../../time/duration.ts";

export const LOOP = { restarts: 3, within: 15 * MINUTE };

export interface Restartable {
  name: string;
  /** Automatic restarts since it was last started by hand. */
  restarts: number;
  /** Milliseconds since it last started. */
  uptime: number;
  /** For one that is restarted by being replaced, which no counter shows: what differs in each replacement. */
  instance?: string;
  /** Whether its last run was a success. Supervisors show that only until the next one starts. */
  endedWell?: boolean;
}

/** How the runs of the last `LOOP.within` ended, as far as the supervisor's log tells. */
export interface Endings {
  all: number;
  crashes: number;
}

const Entry = v.object({
  name: v.string(),
  restarts: v.number(),
  /** When the last few restarts were noticed. */
  noticedAt: v.array(v.number()),
  instance: v.optional(v.string()),
  /** When one with an `instance` was first missed. It does not exist between two starts. */
  goneAt: v.optional(v.number()),
  endedWell: v.optional(v.boolean()),
});
type Entry = v.InferOutput<typeof Entry>;
const RestartsMemo = v.array(Entry);

/** A worker that exits with 0 and is started again is in no loop. `readEndings` is called only after a restart. */
export async function findRestartLoops(
  services: Restartable[],
  stored: unknown,
  now: number,
  readEndings: (name: string) => Promise<Endings | undefined>,
): Promise<{ looping: Set<string>; memo: Entry[] }> {
  const memo = countRestarts(services, v.is(RestartsMemo, stored) ? stored : undefined, now);
  const looping = new Set<string>();
  for (const entry of memo.filter(({ noticedAt, goneAt }) => noticedAt.length > 0 || goneAt !== undefined)) {
    const { all = 0, crashes = 0 } = (await readEndings(entry.name)) ?? {};
    if (all > 0) entry.endedWell = crashes < all;
    const isCounted = entry.noticedAt.length === LOOP.restarts && !entry.endedWell;
    if (isCounted || crashes >= LOOP.restarts) looping.add(entry.name);
    if (crashes >= LOOP.restarts && entry.goneAt !== undefined) entry.goneAt = now;
  }
  return { looping, memo };
}

function countRestarts(services: Restartable[], earlier: Entry[] | undefined, now: number): Entry[] {
  const isRecent = (at: number): boolean => elapsed(at, now) < LOOP.within;
  const present = services
    .filter(({ restarts, instance }) => restarts > 0 || instance)
    .map(({ name, restarts, uptime, instance, endedWell }): Entry => {
      const last = earlier?.find((entry) => entry.name === name);
      // A counter that fell was reset by a start by hand, which is how a loop is usually mended.
      const before: Omit<Entry, "name"> = last && last.restarts <= restarts ? last : { restarts: 0, noticedAt: [] };
      const isReplaced = instance && before.instance && instance !== before.instance;
      // The restarts of one that has stayed up are old. At the first probe, all but the last may be months old.
      const added = uptime < (earlier ? LOOP.within : MINUTE) ? restarts - before.restarts + (isReplaced ? 1 : 0) : 0;
      const noticedAt = [...before.noticedAt, ...Array<number>(Math.min(added, LOOP.restarts)).fill(now)];
      const recent = noticedAt.filter(isRecent).slice(-LOOP.restarts);
      return { name, restarts, noticedAt: recent, instance, endedWell: endedWell ?? before.endedWell };
    });
  const gone = (earlier ?? [])
    .filter(({ name, instance }) => instance && !services.some((service) => service.name === name))
    .map((entry) => ({ ...entry, noticedAt: entry.noticedAt.filter(isRecent), goneAt: entry.goneAt ?? now }))
    .filter(({ goneAt }) => isRecent(goneAt));
  return [...present, ...gone];
}
