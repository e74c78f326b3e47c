/** What a scheduler is to be asked to do. */
import { checksAndJobs, type FullConfig } from "../config/model.ts";
import { IS_EXECUTABLE, ownCommand } from "../system/runtime.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { isSamePath } from "./schedule-entries.ts";
import { locate, type Order } from "./schedulers/scheduler.ts";

/** A path with a version in it, or in a cache: the work of nvm, fnm, Volta, asdf, Homebrew, snap, pnpm or npx. */
export const FLEETING_PATH = /[/@-]v?\d+\.\d+\.\d+[^/]*\/|\/(_npx|fnm_multishells|snap\/node\/\d+)\//;

export function orderFor(config: FullConfig, dir: string): Order {
  const timeouts = [...config.checks.values()].map(({ timeout, agent }) => timeout + (agent?.agent.timeout ?? 0));
  for (const { policy } of checksAndJobs(config)) timeouts.push(policy.action?.timeout ?? 0);
  return {
    launcher: findLauncher(),
    config: config.path,
    dir,
    tick: config.tick ?? MINUTE,
    cap: Math.max(HOUR, 2 * Math.max(0, ...timeouts)),
  };
}

/** The words with which a scheduler can start this program. */
export function findLauncher(): string[] {
  const [program, ...script] = ownCommand();
  // Where the program has a version in its path, a link to it that has none outlasts an upgrade.
  const link = FLEETING_PATH.test(program) ? locate(IS_EXECUTABLE ? "heartbeat" : "node") : undefined;
  return [link && !FLEETING_PATH.test(link) && isSamePath(link, program) ? link : program, ...script];
}
