/** `run --loop`. It only starts runs, each a fresh process, as cron would. */
import { type Loaded, loadConfig, type Paths } from "../config/load.ts";
import { loopTick } from "../core/schedule/pace.ts";
import { runUnderInit } from "../system/first-process.ts";
import { loop } from "../system/loop.ts";
import { ownCommand, ownEnvironment } from "../system/runtime.ts";
import { describeError } from "../text/errors.ts";
import { MINUTE } from "../time/duration.ts";
import { complain } from "./command.ts";

/** `flags` are given to each run. */
export async function runLoop(paths: Paths, flags: string[]): Promise<number> {
  const config = paths.config === undefined ? [] : ["--config", paths.config];
  const command: [string, ...string[]] = [...ownCommand(), "run", ...config, "--dir", paths.dir, ...flags];
  const env = ownEnvironment();
  if (process.pid === 1) {
    const obstacle = runUnderInit([...command, "--loop"], env);
    complain(`warning: this is PID 1, and ${obstacle} collect orphaned processes. Start the container with --init`);
  }

  let loaded: Loaded | undefined;
  const pace = (): number => {
    try {
      loaded = loadConfig(paths, loaded);
    } catch (error) {
      complain(`cannot read "tick": ${describeError(error)}`);
    }
    return loaded ? loopTick(loaded.config) : MINUTE;
  };
  await loop({ command, env, pace, warn: complain });
  return 0;
}
