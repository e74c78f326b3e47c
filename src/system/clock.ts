export interface Clock {
  now(): number;
  stopwatch(): () => number;
  /** Returns the function that cancels it. */
  after(ms: number, action: () => void): () => void;
}

export const systemClock: Clock = {
  now,
  stopwatch: fullStopwatch,
  after(ms, action) {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};

/** Tests cannot load a clock of their own into the executable, so they give a time, from which it runs on or not. */
const { HEARTBEAT_TEST_NOW, HEARTBEAT_TEST_CLOCK_STOPPED } = process.env;
const shift = HEARTBEAT_TEST_NOW ? Number(HEARTBEAT_TEST_NOW) - Date.now() : 0;

/** The one place that reads the wall clock. */
export function now(): number {
  return HEARTBEAT_TEST_NOW && HEARTBEAT_TEST_CLOCK_STOPPED ? Number(HEARTBEAT_TEST_NOW) : Date.now() + shift;
}

/** Microseconds that rise in a process, and compare between processes. Bun's `hrtime` counts from each one's start. */
export function sequenceTime(): number {
  return Math.round((performance.timeOrigin + performance.now()) * 1000);
}

/** Starts timing. The function it returns gives the milliseconds since, whatever happens to the wall clock. */
export function fullStopwatch(): () => number {
  const start = process.hrtime.bigint();
  return () => Math.round(Number(process.hrtime.bigint() - start) / 1e6);
}

let stalled = 0;

/** Notes that one piece of work has just held the thread for so long that no other could go on. */
export function noteStall(ms: number): void {
  stalled += ms;
}

/** Like `fullStopwatch`, but it stands still during a stall: an answer that we could not read was not late. */
export function stopwatch(): () => number {
  const [elapsed, before] = [fullStopwatch(), stalled];
  return () => Math.max(0, elapsed() - (stalled - before));
}

/** Blocks the whole thread. Only for the short waits of synchronous transactions. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
