import { pause } from "./clock.ts";

/** How long a group may take to obey SIGTERM. */
const GRACE = 500;
const POLL = 10;

/** The signals that end heartbeat, with their numbers. */
const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 };
export const STOP_SIGNALS = Object.keys(SIGNAL_NUMBERS) as (keyof typeof SIGNAL_NUMBERS)[];

const running = new Set<number>();
const lastActs = new Set<() => void>();

/** Whether the process was there, and ours to signal. Signal 0 only asks. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return signalProcess(-leader, signal);
}

/** Call it before starting a group: a signal that came between the start and `adoptGroup` would end only us. */
export function guardGroups(): void {
  if (process.listeners("exit").includes(endAllGroups)) return;
  process.on("exit", endAllGroups);
  for (const signal of STOP_SIGNALS) {
    // It listens until the groups have ended, so that a second signal does not cut that short.
    process.on(signal, function stop() {
      try {
        for (const act of lastActs) act();
      } finally {
        endAllGroups();
        process.off(signal, stop);
        process.kill(process.pid, signal);
        // PID 1 survives that, and would go on to report the commands that it has just ended as failed.
        if (process.pid === 1) process.exit(128 + SIGNAL_NUMBERS[signal]);
      }
    });
  }
}

/** Runs `act` before a signal ends heartbeat. Returns the function that withdraws it. */
export function onStop(act: () => void): () => void {
  guardGroups();
  lastActs.add(act);
  return () => void lastActs.delete(act);
}

/** From now until `releaseGroup`, the group does not outlive heartbeat. */
export function adoptGroup(leader: number): void {
  running.add(leader);
}

export function releaseGroup(leader: number): void {
  running.delete(leader);
}

export function endGroup(leader: number): void {
  signalGroup(leader, "SIGTERM");
  setTimeout(() => {
    signalGroup(leader, "SIGKILL");
    releaseGroup(leader);
  }, GRACE).unref();
}

function endAllGroups(): void {
  const alive = [...running].filter((leader) => signalGroup(leader, "SIGTERM"));
  running.clear();
  for (let waited = 0; waited < GRACE && alive.some((leader) => signalGroup(leader, 0)); waited += POLL) pause(POLL);
  for (const leader of alive) signalGroup(leader, "SIGKILL");
}
