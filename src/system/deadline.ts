import { formatDuration } from "../time/duration.ts";
import { stopwatch } from "./clock.ts";

/** Node takes a longer delay for one millisecond. */
const LONGEST_TIMER = 2 ** 31 - 1;

export class TimeoutError extends Error {}

export type WaitingFor = (describe: () => string) => void;

const clocks = new WeakMap<AbortSignal, () => number>();

/** The ms until a signal of `withDeadline` fires. Of any other signal, that is not known. */
export function timeLeft(signal: AbortSignal): number | undefined {
  return clocks.get(signal)?.();
}

/** Fires with either, and has the first one's time left. */
export function firstOf(deadline: AbortSignal, other: AbortSignal): AbortSignal {
  const either = AbortSignal.any([deadline, other]);
  clocks.set(either, () => timeLeft(deadline) ?? 0);
  return either;
}

export function startTimer(ms: number, action: () => void): NodeJS.Timeout {
  return setTimeout(action, Math.min(ms, LONGEST_TIMER));
}

/**
 * Rejects after `ms`, whether or not the work heeds its signal. The signal also fires once the
 * work is done, so that it can close whatever is still open. Through `waitingFor`, the work says what the error
 * should name. The time of a stall does not count.
 */
export async function withDeadline<T>(
  ms: number,
  work: (signal: AbortSignal, waitingFor: WaitingFor) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let awaited = (): string => "";
  const waitingFor: WaitingFor = (describe) => {
    awaited = () => ` waiting for ${describe()}`;
  };
  const expired = new Promise<never>((_, reject) => {
    const elapsed = stopwatch();
    clocks.set(controller.signal, () => ms - elapsed());
    const expireIfDue = (): void => {
      const left = ms - elapsed();
      if (left > 0) timer = startTimer(left, expireIfDue);
      else reject(new TimeoutError(`timed out after ${formatDuration(ms)}${awaited()}`));
    };
    timer = startTimer(ms, expireIfDue);
  });
  try {
    return await Promise.race([work(controller.signal, waitingFor), expired]);
  } finally {
    clearTimeout(timer);
    controller.abort("the deadline is over");
  }
}
