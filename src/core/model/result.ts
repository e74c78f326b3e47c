import type { Table } from "../../text/json.ts";

export interface Measure {
  amount: number;
  /** `ms`, `%`, `B`, or what a plugin wrote. */
  unit?: string;
}

export const STATUSES = ["ok", "degraded", "failed"] as const;
export type Status = (typeof STATUSES)[number];

/** What a command, a job or a server said when it failed. It is kept in the history, and never in the state. */
export type Evidence = Partial<Record<"stdout" | "stderr" | "body", string>>;

/** One of several things that a result reports on, such as a task. */
export interface Item {
  /** The same in every result for as long as it is the same thing. */
  key: string;
  status: Status;
  /** Names it and its trouble, and makes sense alone. */
  message: string;
}

/**
 * What a result shows of the service itself, and so whether `on_fail` may act on it. `nothing`: heartbeat could not
 * look. `restarting`: something else is already mending it.
 */
export const PROOFS = ["failure", "nothing", "restarting"] as const;
export type Proof = (typeof PROOFS)[number];

/** One probe's outcome. */
export interface Result {
  status: Status;
  message: string;
  /** What conditions and triggers look at. */
  value?: string;
  details?: Table;
  /** Milliseconds that the request itself took, without the time to prepare it or to judge the answer. */
  latency?: number;
  /** The number for its trend, where that is neither the latency nor the value. */
  measure?: Measure;
  /** One that is new or worse is told at once, also inside an open incident. Those that are ok may be left out. */
  items?: Item[];
  evidence?: Evidence;
  /** Default: `failure`, unless it is ok. One that is ok proves a failure only by saying so, as a match in a log does. */
  proves?: Proof;
  /** Something to tell once, such as new mail. */
  news?: string;
  /** Its news was asked for at a set time, so it is sent even if an earlier turn had the same. */
  isTimed?: boolean;
  /** The set time that its news is for. */
  due?: number;
  /** Its news is a reminder of an event. From the time `at` on, this is said in its place. */
  outdated?: { at: number; news: string };
  /** What of `value` explains `news` to an agent, such as an event's description. A call that is tried again needs it. */
  aside?: string;
  /** JSON that the next probe gets back. It is stored in the same write as the news, or not at all. */
  memo?: unknown;
  /** The probe had no occasion to look, so an earlier failure stands. */
  inconclusive?: boolean;
}
