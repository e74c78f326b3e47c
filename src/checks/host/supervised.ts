/** A unit or a container that starts again after a failure has not recovered yet, nor has it failed once more. */
import * as v from "valibot";
import type { Item, Result } from "../../core/model/result.ts";
import { globMatcher } from "../../system/globs.ts";
import { summarize } from "./verdicts.ts";

/** `restarts` is the memo of restarts.ts, and `failed` has the keys of the items that have yet to recover. */
const MemoSchema = v.object({ restarts: v.unknown(), failed: v.array(v.string()) });
type Memo = v.InferOutput<typeof MemoSchema>;

export interface Sighting extends Item {
  /** It is starting or stopping, and how that ends is not known yet. */
  isUnsettled: boolean;
  /** Its supervisor is about to start it again. */
  isRestarting?: boolean;
}

/** A name matches itself too, though a unit's may hold backslashes. */
export function matchesAny(patterns: string[]): (name: string) => boolean {
  const matchers = patterns.map(globMatcher);
  return (name) => patterns.includes(name) || matchers.some((matches) => matches(name));
}

/** Earlier releases stored the restarts alone. */
export function recall(stored: unknown): Memo {
  return v.is(MemoSchema, stored) ? stored : { restarts: stored, failed: [] };
}

/** As `summarize`, but what had failed stays a failed item while it is unsettled. It gives the next probe's memo. */
export function summarizeSightings(sightings: Sighting[], whenAllIsWell: string, { restarts, failed }: Memo): Result {
  const isPending = ({ key, status, isUnsettled }: Sighting): boolean =>
    isUnsettled && status !== "failed" && failed.includes(key);
  const items = sightings.map((sighting): Item => {
    const { key, status, message } = sighting;
    return isPending(sighting)
      ? { key, status: "failed", message: `${message}, and has yet to recover` }
      : { key, status, message };
  });
  const memo = { restarts, failed: items.filter(({ status }) => status === "failed").map(({ key }) => key) };
  const troubles = sightings.filter((_, index) => items[index]?.status !== "ok");
  const isBeingMended = troubles.length > 0 && troubles.every((each) => each.isRestarting || isPending(each));
  const result: Result = { ...summarize(items, whenAllIsWell), ...(isBeingMended && { proves: "restarting" }), memo };
  const { status } = summarize(sightings, whenAllIsWell);
  return status === result.status ? result : { ...result, status, inconclusive: true };
}
