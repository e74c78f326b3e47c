/** Starts a program again and again, until a signal comes. */
import { type ChildProcess, spawn } from "node:child_process";
import { describeError } from "../text/errors.ts";
import { SECOND } from "../time/duration.ts";
import { fullStopwatch } from "./clock.ts";
import { STOP_SIGNALS } from "./process-group.ts";

export interface LoopOrder {
  command: [program: string, ...args: string[]];
  env: NodeJS.ProcessEnv;
  /** The time from this start to the next. It is asked at each start. */
  pace(): number;
  warn(text: string): void;
}

/** Runs that hang, as on a dead mount, must not use up the host's memory. */
const MOST_AT_ONCE = 100;
/** How long runs may take to obey SIGTERM. */
const GRACE = 4 * SECOND;

/** Resolves when a signal has come and the runs have ended. */
export function loop({ command: [program, ...args], env, pace, warn }: LoopOrder): Promise<void> {
  const runs = new Set<ChildProcess>();
  const age = fullStopwatch();
  let timer: NodeJS.Timeout;
  let isStopping = false;
  let finish: () => void;

  const startRun = (): void => {
    const [oldest] = runs;
    if (oldest && runs.size >= MOST_AT_ONCE) {
      warn(`${MOST_AT_ONCE} runs have not ended, so the oldest is killed`);
      runs.delete(oldest);
      oldest.kill("SIGKILL");
    }
    const run = spawn(program, args, { env, stdio: ["ignore", "inherit", "inherit"] });
    runs.add(run);
    run.on("error", (error) => warn(`cannot start a run: ${describeError(error)}`));
    run.once("close", (_code, signal) => {
      if (runs.delete(run) && signal && !isStopping) warn(`a run was killed by ${signal}`);
      if (isStopping && runs.size === 0) finish();
    });
  };

  const turn = (due: number): void => {
    try {
      startRun();
    } catch (error) {
      warn(`cannot start a run: ${describeError(error)}`);
    }
    const step = pace();
    // Starts keep their beat, but those missed during a pause are not made up.
    waitFor(age() - due < step / 2 ? due + step : age() + step);
  };

  // A timer that is set for over 24 days fires at once.
  const waitFor = (due: number): void => {
    const left = due - age();
    timer = left > 2 ** 30 ? setTimeout(waitFor, 2 ** 30, due) : setTimeout(turn, Math.max(0, left), due);
  };

  const stop = (): void => {
    if (isStopping) return;
    isStopping = true;
    clearTimeout(timer);
    for (const run of runs) run.kill("SIGTERM");
    timer = setTimeout(finish, runs.size > 0 ? GRACE : 0);
  };

  return new Promise((resolve) => {
    finish = () => {
      for (const run of runs) run.kill("SIGKILL");
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
    turn(0);
  });
}
