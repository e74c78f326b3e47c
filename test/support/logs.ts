import { log } from "../../src/checks/log.ts";
import { probe } from "./probe.ts";

/** Probes a log again and again, as runs a minute apart would. `lines` gives what one of them tells. */
export function follower(keys, context = {}) {
  const self = {
    now: Date.parse("2031-04-07T09:00:00Z"),
    memo: undefined,
    async run({ readingTime = 60_000 } = {}) {
      const { now, memo } = self;
      const type = { ...log, probe: (values, given) => log.probe(values, { ...given, timeout: 4 * readingTime }) };
      const result = await probe(type, keys, { cooldown: 0, valueIsWatched: true, ...context, now, memo });
      if (result.memo) self.memo = JSON.parse(JSON.stringify(result.memo));
      self.now += 60_000;
      return result;
    },
    async lines() {
      const { status, message, value } = await self.run();
      if (status !== "ok") throw new Error(message);
      return value.split("\n").slice(1);
    },
  };
  return self;
}

/** A number in letters that are no hexadecimal digits, so that no two numbered lines are alike. */
export const spelt = (number) => `${number}`.replace(/\d/g, (digit) => "ghijklmnop"[digit]);
