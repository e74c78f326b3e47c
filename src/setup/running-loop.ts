/** `run --loop` is written down nowhere, so it is looked for among the processes. */
import { listProcesses } from "../system/process-table.ts";
import { SECOND } from "../time/duration.ts";
import { isSamePath } from "./schedule-entries.ts";
import { readCommandLine, type Starter } from "./schedulers/scheduler.ts";

/** Its variables are taken to be ours, as they are in a container. */
export const LOOP: Starter = { kind: "the loop", environment: async () => process.env };

/** The PID of a loop for this folder. */
export async function findLoop(dir: string): Promise<number | undefined> {
  const processes = await listProcesses(AbortSignal.timeout(5 * SECOND)).catch(() => []);
  return processes.findLast(({ args }) => {
    const call = args.includes("--loop") ? readCommandLine(args, process.env) : undefined;
    return call?.command === "run" && isSamePath(call.dir, dir);
  })?.pid;
}
