export type Pool = <T>(work: () => Promise<T>) => Promise<T>;

/**
 * Runs at most `size` pieces of work at once, in the order given. It starts one in each turn of the event loop: begun
 * together, the first request would not leave until the last was prepared, and would count that wait as its latency.
 */
export function pool(size: number): Pool {
  const waiting: (() => void)[] = [];
  let free = size;
  let isStarting = false;

  function startNext(): void {
    if (isStarting || free === 0 || waiting.length === 0) return;
    isStarting = true;
    setImmediate(() => {
      isStarting = false;
      free--;
      waiting.shift()?.();
      startNext();
    });
  }

  return async (work) => {
    await new Promise<void>((start) => {
      waiting.push(start);
      startNext();
    });
    try {
      return await work();
    } finally {
      free++;
      startNext();
    }
  };
}
