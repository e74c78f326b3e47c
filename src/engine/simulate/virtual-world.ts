import type { Channel, Check, FullConfig } from "../../config/model.ts";
import type { DeliveryResult } from "../../core/model/notice.ts";
import type { Result } from "../../core/model/result.ts";
import type { Message } from "../../output/message.ts";
import type { Store } from "../../store/store.ts";
import type { World } from "../run/world.ts";

/** How things stand for one run. */
interface VirtualRun {
  /** Tells this run from every other. */
  run: string;
  now: number;
  config: FullConfig;
  probe(check: Check): Result;
  send(channel: Channel, message: Message): DeliveryResult;
}

/** A world for one run, in which no time passes and nothing leaves the process. Agents and actions do nothing. */
export function virtualWorld(store: Store, { run, now, config, probe, send }: VirtualRun): World {
  return {
    clock: { now: () => now, stopwatch: () => () => 0, after: () => () => {} },
    store,
    loadConfig: () => ({ loadStatus: "valid", config, isLastGood: true }),
    identity: () => run,
    isAlive: (identity) => identity === run,
    probe: async (_snapshot, { check }) => ({ result: probe(check), duration: 0 }),
    send: async (_config, channel, message) => send(channel, message),
    act: {
      callAgent: async () => ({ text: "HEARTBEAT_OK" }),
      runAction: async () => ({ ok: true, ending: "simulated", stdout: "", stderr: "" }),
    },
    async publish() {},
    async pingDeadman() {},
  };
}
