/** What can befall a host. */
import type { OperatorEvent } from "./operator.ts";
import type { Setup } from "./setup.ts";

/** How a channel answers. One that `takes one notice` refuses any more as too large. */
export type Manner =
  "accepts" | "404" | "503" | "times out" | "arrives unanswered" | "takes one notice" | "refuses a recipient";
/** With `full` the state can go to a fallback, and with `all full` it can go nowhere. */
export type DiskCondition = "sound" | "full" | "all full";

export type Event =
  | OperatorEvent
  | { type: "service"; id: string; becomes: string }
  | { type: "channel"; name: string; becomes: Manner }
  | { type: "agent"; name: string; becomes: "answers" | "fails" }
  | { type: "disk"; becomes: DiskCondition }
  | { type: "dead-man"; becomes: "accepts" | "refuses" }
  | { type: "status page"; becomes: "writable" | "unwritable" }
  | { type: "emptied state" }
  | { type: "bad record"; text: string }
  /** With `undo`, it lasts for one run. */
  | { type: "edit"; what: string; setup: Setup; undo?: (setup: Setup) => Event }
  /** From here on heartbeat, its disk and its channels work, for long enough that all that is owed falls due. */
  | { type: "calm" }
  | { type: "mute"; id: string; length: number }
  /** The next run dies at that call into its world. */
  | { type: "kill"; call: number }
  | { type: "gap"; length: number }
  | { type: "clock step"; by: number }
  /** For the next run alone. */
  | { type: "wrong clock"; by: number };

export interface Scenario {
  setup: Setup;
  /** For each run, what happens before it. */
  steps: Event[][];
}
