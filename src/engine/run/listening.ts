/** A run's polls for replies. They go on beside the probes, and only what a reply could call off waits for them. */

import type { Channel } from "../../config/model.ts";
import { keepsFailing, type Poll, pollsDue } from "../../core/replies/offers.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { Change } from "./under-way.ts";
import type { Tick } from "./world.ts";

const MOST_POLLS = 20;

export class Listening {
  readonly #underWay = new Map<Poll, Promise<void>>();
  /** The sources that have more to give. Each is asked again once what it gave is saved. */
  readonly #partial = new Set<string>();
  #polls = 0;

  due(snapshot: StoreSnapshot, isFirst: boolean): Poll<Channel>[] {
    if (!isFirst && this.#partial.size === 0) return [];
    return pollsDue<Channel>(snapshot).filter(({ source }) => isFirst || this.#partial.has(source));
  }

  /** `finish` gets what each poll does to the state. */
  start(run: Tick, snapshot: StoreSnapshot, polls: Poll<Channel>[], finish: (change: Change) => void): void {
    this.#partial.clear();
    for (const poll of polls) {
      const ask = async (): Promise<void> => {
        const { change, isPartial } = await (await import("./poll.ts")).pollSource(run, snapshot, poll);
        finish(change);
        if (++this.#polls < MOST_POLLS && isPartial) this.#partial.add(poll.source);
        this.#underWay.delete(poll);
      };
      this.#underWay.set(poll, ask());
    }
  }

  /** Each resolves when its poll has ended. */
  get ends(): Promise<void>[] {
    return [...this.#underWay.values()];
  }

  /** Whether a reply may be about to come in. `starting` are the polls that this round is to start. */
  mayHear(snapshot: StoreSnapshot, starting: Poll[]): boolean {
    return [...starting, ...this.#underWay.keys()].some((poll) => !keepsFailing(snapshot, poll));
  }
}
