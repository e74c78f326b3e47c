/** Scenarios that are written out, and not drawn from a seed. Runs come each minute from 09:01. */
import { MINUTE, SECOND } from "../../../src/time/duration.ts";
import type { Event, Manner, Scenario } from "./events.ts";
import type { ChannelSetup, ServiceSetup, Setup } from "./setup.ts";

export function check(id: string, more: Partial<ServiceSetup> = {}): ServiceSetup {
  return { id, name: id, kind: "check", failAfter: 1, recoverAfter: 1, every: MINUTE, ...more };
}

export const job = (id: string) => check(id, { kind: "job" });

export function webhook(name: string, more: Partial<ChannelSetup> = {}): ChannelSetup {
  return { name, type: "webhook", minStatus: "degraded", ...more };
}

export const becomes = (id: string, condition: string): Event => ({ type: "service", id, becomes: condition });
export const answers = (name: string, manner: Manner): Event => ({ type: "channel", name, becomes: manner });
export const idle = (runs: number): Event[][] => Array.from({ length: runs }, () => []);

/** Unless `changes` says otherwise, the config has the check "web" and the channel "chat". */
export function story(changes: Partial<Setup>, ...steps: Event[][]): Scenario {
  const setup: Setup = {
    host: "one",
    tick: MINUTE,
    statesTick: true,
    scheduler: { timeLimit: 40 * SECOND, signal: "SIGKILL" },
    quietHours: false,
    callsPerDay: 1,
    services: [check("web")],
    channels: [webhook("chat")],
    ...changes,
  };
  return { setup, steps };
}
