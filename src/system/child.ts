/** A process that we started: how it ends, and the one way to stop it. */
import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { stopwatch } from "./clock.ts";
import { adoptGroup, GRACE, guardGroups, releaseGroup, signalGroup, signalProcess } from "./process-group.ts";
import { withRealTimeSignal } from "./runtime.ts";

export interface Ending {
  /** As a shell gives it: for a signal, 128 plus its number. */
  exitCode: number;
  signal?: string;
}

/** What a process of Node's and one of execa's have in common. */
interface Spawned {
  pid?: number;
  once(event: "error", listener: (error: Error) => void): ChildProcess;
}

interface Tie {
  /** For one that leads no group of its own: finds the children of these processes, and returns them all. */
  family?(pids: number[]): Promise<number[]>;
  /** The group does not outlive heartbeat, or, if heartbeat is killed outright, this many ms from now. */
  endWithin?: number;
}

const POLL = 20;

export class Child<Process extends Spawned = ChildProcess> {
  readonly process: Process;
  /** Rejects if it could not start. */
  readonly ended: Promise<Ending>;
  /** Forgotten at its exit, since the number may then be given to another. */
  #pid: number | undefined;
  #stopping: Promise<void> | undefined;
  readonly #tie: Tie;

  constructor(spawn: () => Process, tie: Tie = {}) {
    if (tie.endWithin !== undefined) guardGroups();
    const [process, realTimeSignal] = withRealTimeSignal(spawn);
    const { pid } = process;
    [this.process, this.#pid, this.#tie] = [process, pid, tie];
    if (pid && tie.endWithin !== undefined) adoptGroup(pid, tie.endWithin);
    this.ended = new Promise((resolve, reject) => {
      process.once("error", reject).once("exit", (code: number | null, name: NodeJS.Signals | null) => {
        this.#pid = undefined;
        if (pid && !this.#stopping) releaseGroup(pid);
        const number = name ? constants.signals[name] : realTimeSignal();
        resolve(number ? { exitCode: 128 + number, signal: name ?? `signal ${number}` } : { exitCode: code ?? 1 });
      });
    });
    this.ended.catch(() => {});
  }

  /** Returns whether it was still there to be signalled. */
  signal(signal: NodeJS.Signals): boolean {
    if (this.#pid === undefined) return false;
    (this.#tie.family ? signalProcess : signalGroup)(this.#pid, signal);
    return true;
  }

  /** SIGTERM for it and all its children, and SIGKILL for those that are left after `grace`. */
  stop(grace = GRACE): Promise<void> {
    if (this.#pid !== undefined) this.#stopping ??= this.#endAll(this.#pid, grace);
    return this.#stopping ?? Promise.resolve();
  }

  async #endAll(pid: number, grace: number): Promise<void> {
    const { family, endWithin } = this.#tie;
    const elapsed = stopwatch();
    let left = (family ? await family([pid]) : [-pid]).filter((one) => signalProcess(one, "SIGTERM"));
    while (left.length > 0 && elapsed() < grace) {
      // An adopted group is ended at our exit in any case, so it need not put that off.
      await sleep(POLL, undefined, { ref: endWithin === undefined });
      left = left.filter((one) => signalProcess(one, 0));
    }
    if (family && left.length > 0) left = await family(left);
    for (const one of left) signalProcess(one, "SIGKILL");
    releaseGroup(pid);
  }
}
