/** `warn_runtime`: when a job's run has taken too long. */
import { InputError } from "../../text/errors.ts";
import { formatDuration, parseDuration, SECOND } from "../../time/duration.ts";
import { median } from "./measure.ts";
import type { Run } from "./run.ts";

export type RuntimeLimit = { times: number } | { most: number };

export const RUNS_COMPARED = 20;
const FEWEST_RUNS = 3;
/** A shorter run doubles whenever the host is busy. */
const SHORTEST_COMPARED = SECOND;

export function parseRuntimeLimit(written: string): RuntimeLimit {
  const times = /^\s*(\d+(?:\.\d+)?) ?x\s*$/i.exec(written)?.[1];
  const limit = times === undefined ? { most: parseDuration(written) } : { times: Number(times) };
  if (limit.most === 0 || Number(times) <= 1)
    throw new InputError('must be a duration above zero, or a multiple above "1x"');
  return limit;
}

/** The usual time is the median of the earlier runs that did not fail. */
export function describeSlowness(
  limit: RuntimeLimit,
  duration: number | undefined,
  earlier: () => Run[],
): string | undefined {
  if (duration === undefined) return undefined;
  const took = `it took ${formatDuration(duration)}; expected at most`;
  if ("most" in limit) return duration > limit.most ? `${took} ${formatDuration(limit.most)}` : undefined;
  if (duration < SHORTEST_COMPARED) return undefined;
  const times = earlier().flatMap((run) =>
    run.kind === "result" && run.status !== "failed" && run.duration > 0 ? [run.duration] : [],
  );
  const usual = median(times) ?? 0;
  if (times.length < FEWEST_RUNS || duration <= limit.times * usual) return undefined;
  return `${took} ${limit.times} times the usual ${formatDuration(usual)}`;
}
