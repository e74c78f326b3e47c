/** All that a tick does to anything outside itself. real-world.ts has that of `run`, and simulate/ a virtual one. */

import type { AgentClient } from "../../agents/agent-client.ts";
import type { Call, Reply } from "../../agents/runner.ts";
import type { Answers, Asking } from "../../channels/channel-type.ts";
import type { Ping } from "../../channels/deadman.ts";
import type { Channel, Check, FullConfig } from "../../config/model.ts";
import type { HostReport, ReceivedReport } from "../../core/model/host-report.ts";
import type { DeliveryResult } from "../../core/model/notice.ts";
import type { Result } from "../../core/model/result.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import type { Message } from "../../output/message.ts";
import type { ActionOrder, ActionResult } from "../../system/action.ts";
import type { Session, Storage } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

export interface World extends Storage {
  /** The name under which this run claims things. */
  identity(): string;
  isAlive(identity: string): boolean;
  /** If a signal ends the run, `lastAct` is the last thing it does. Returns the function that withdraws it. */
  onStop?(lastAct: () => void): () => void;
  /** It never throws: a probe that broke has a failed result. */
  probe(snapshot: StoreSnapshot, claimed: ClaimedCheck<Check>, agent?: AgentClient): Promise<Probed>;
  /** It never throws. */
  send(config: FullConfig, channel: Channel, message: Message): Promise<DeliveryResult>;
  /** Asks a channel for replies, and throws if it cannot. A dry run asks none. */
  poll?(config: FullConfig, channel: Channel, asking: Asking): Promise<Answers>;
  /** What costs money or changes the host. A dry run has none of it. */
  act?: {
    callAgent(call: Omit<Call, "signal">, signal?: AbortSignal, expected?: string): Promise<Reply>;
    /** It never throws. */
    runAction(order: ActionOrder): Promise<ActionResult>;
  };
  /** Records what other users and hosts have reported. It never throws. A dry run leaves the inbox as it is. */
  takeInbox?(config: FullConfig, trouble: InboxTrouble): void;
  hub?: {
    /** The latest of each host. It never throws. */
    readReports(trouble: InboxTrouble): Iterable<ReceivedReport>;
    /** Tells `receive` to refuse reports if no further run has come by then. */
    promiseRun?(deadline: number): void;
  };
  /** Throws unless the hub accepts it. */
  postReport?(config: FullConfig, url: string, report: HostReport): Promise<void>;
  /** Writes the files that show the status, and adds to `failedWrites` those that it could not. */
  publish(snapshot: StoreSnapshot, failedWrites: Set<string>): Promise<void>;
  /** Throws unless the ping is accepted. */
  pingDeadman(config: FullConfig, url: string, ping: Ping): Promise<void>;
}

/** One run in a world. */
export interface Tick {
  world: World;
  session: Session;
  /** The name under which it claims things. */
  id: string;
  start: number;
  force: boolean;
  /** The ids of the named checks. */
  only?: Set<string>;
  /** What it has found wrong with the inbox, and with the state file. */
  trouble: InboxTrouble & { damage?: string };
}

export interface InboxTrouble {
  /** Reports are lost or held up, which is a fault of heartbeat's own. */
  faults: Set<string>;
  /** Files that were no reports. They are worth a warning. */
  refusals: Set<string>;
}

export interface Probed {
  result: Result;
  /** Of the probe itself, without its wait for a free place. */
  duration: number;
}
