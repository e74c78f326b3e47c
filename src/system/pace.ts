import { stopwatch } from "./clock.ts";

/** Awaited between the steps of a long computation. It throws once the deadline is over. */
export type Pace = () => Promise<void>;

const LONGEST_TURN_MS = 10;

/** Probes share one thread: one that never lets go makes the others look slow, and outlives its own deadline. */
export function pacer(signal: AbortSignal): Pace {
  let turn = stopwatch();
  return async () => {
    if (turn() < LONGEST_TURN_MS) return;
    await new Promise(setImmediate);
    signal.throwIfAborted();
    turn = stopwatch();
  };
}
