/** The process groups that must not outlive heartbeat. */

import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { attempt } from "../text/errors.ts";
import { pause, stopwatch } from "./clock.ts";
import { isIgnored } from "./inherited.ts";

/** How long a group may take to obey SIGTERM. */
export const GRACE = 500;
const POLL = 10;

export const STOP_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;

/**
 * SIGKILL leaves us no time to end anything. So one shell reads which groups run, and for how many seconds they may.
 * If its input ends while some are listed, it ends each at its time. It asks every second, since a number can be reused.
 */
const KEEPER = `born=$(date +%s)
while read -r line; do groups=$line; done
for group in $groups; do (
  leader=\${group%:*} left=$((born + \${group#*:} - $(date +%s)))
  while [ $((left -= 1)) -ge 0 ]; do kill -0 -$leader || exit; sleep 1; done
  kill -TERM -$leader && sleep 1 && kill -KILL -$leader
) & done`;

/** For each leader, the second of the keeper's life at which its time is up. */
const running = new Map<number, number>();
let keepersAge: (() => number) | undefined;
let keeper: Socket | undefined;
const lastActs = new Set<() => void>();

/** Whether the process was there, and ours to signal. Signal 0 only asks. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => process.kill(pid, signal)) ?? false;
}

export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return signalProcess(-leader, signal);
}

/** Call it before starting a group: a signal that came between the start and `adoptGroup` would end only us. */
export function guardGroups(): void {
  if (process.listeners("exit").includes(endAllGroups)) return;
  process.on("exit", endAllGroups);
  for (const signal of STOP_SIGNALS.filter((signal) => !isIgnored(signal))) {
    // It listens until the groups have ended, so that a second signal does not cut that short.
    process.on(signal, function stop() {
      try {
        for (const act of lastActs) act();
      } finally {
        endAllGroups();
        process.off(signal, stop);
        process.kill(process.pid, signal);
        // PID 1 survives that, and would go on to report the commands that it has just ended as failed.
        if (process.pid === 1) process.exit(128 + constants.signals[signal]);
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

/** From now until `releaseGroup`, the group does not outlive heartbeat, or at worst its `timeout`. */
export function adoptGroup(leader: number, timeout: number): void {
  keepersAge ??= stopwatch();
  running.set(leader, Math.ceil((keepersAge() + timeout) / 1000) + 1);
  tellKeeper();
}

export function releaseGroup(leader: number): void {
  if (running.delete(leader)) tellKeeper();
}

/** If it cannot be started, the commands run without one. */
function tellKeeper(): void {
  keeper ??= attempt(startKeeper);
  attempt(() => keeper?.write(`${[...running].map((group) => group.join(":")).join(" ")}\n`));
}

function startKeeper(): Socket | undefined {
  const options = { cwd: "/", env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, detached: true };
  const shell = spawn("/bin/sh", ["-c", KEEPER], { ...options, stdio: ["pipe", "ignore", "ignore"] });
  shell.on("error", () => {}).unref();
  return shell.stdin?.on("error", () => {}) as Socket | undefined;
}

function endAllGroups(): void {
  const alive = [...running.keys()].filter((leader) => signalGroup(leader, "SIGTERM"));
  running.clear();
  for (let waited = 0; waited < GRACE && alive.some((leader) => signalGroup(leader, 0)); waited += POLL) pause(POLL);
  for (const leader of alive) signalGroup(leader, "SIGKILL");
  if (alive.length > 0) tellKeeper();
}
