/** How many probes run at once, and so how long one may take. */

import type { Check, FullConfig } from "../../config/model.ts";
import { MINUTE } from "../../time/duration.ts";

const LOCAL_PROBES_AT_ONCE = 16;

export function poolSize(config: FullConfig, name: Check["type"]["pool"]): number {
  return name === "network" ? config.concurrency : LOCAL_PROBES_AT_ONCE;
}

/** Gives, for each check in the order of starting, how long it can take: its wait for a free place, and its own time. */
export function timeAllowances(config: FullConfig): (check: Check) => number {
  const queued = { network: 0, local: 0 };
  return ({ type, timeout }) => {
    const wait = queued[type.pool] / poolSize(config, type.pool);
    queued[type.pool] += timeout;
    return Math.ceil(wait + timeout + 2 * MINUTE);
  };
}
