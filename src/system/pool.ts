export type Pool = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs at most `size` pieces of work at once, in the order given. */
export function pool(size: number): Pool {
  const waiting: (() => void)[] = [];
  let free = size;
  return async (work) => {
    if (free > 0) free--;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
