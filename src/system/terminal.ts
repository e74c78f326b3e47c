/** Our own stdout, stderr and exit. The streams are opened on first use: an idle run has no need of them. */
import { isatty } from "node:tty";
import { restoreBlocking } from "./runtime.ts";

export function isTerminal(fd: 0 | 1 | 2): boolean {
  return isatty(fd);
}

export function usesColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR === undefined ? isTerminal(1) && TERM !== "dumb" : FORCE_COLOR !== "0";
}

export function terminalWidth(): number {
  return (isTerminal(1) && process.stdout.columns) || Number(process.env.COLUMNS) || 80;
}

type OutputName = "stdout" | "stderr";

/** For each stream that is in use, when its last write is out. */
const written = new Map<OutputName, Promise<unknown>>();

function streamOf(name: OutputName): NodeJS.WriteStream {
  return name === "stdout" ? process.stdout : process.stderr;
}

/** All output goes through here, so that `exit` can wait for it. Resolves to whether the reader took it. */
export function write(name: OutputName, data: string | Buffer): Promise<boolean> {
  // A reader that has had enough, such as `head`, is no error of ours.
  if (!written.has(name)) streamOf(name).on("error", () => {});
  const taken = new Promise<boolean>((resolve) => streamOf(name).write(data, (error) => resolve(!error)));
  written.set(
    name,
    Promise.all([written.get(name), taken]).then(() => {}),
  );
  return taken;
}

/** Prints a text and a line break. */
export function print(text: string): void {
  write("stdout", `${text}\n`);
}

export function printError(text: string): void {
  write("stderr", `${text}\n`);
}

/**
 * Ends the process, whatever a probe that was given up on still holds open. First its output must be out, since
 * `process.exit` cuts a pipe short.
 */
export async function exit(code: number): Promise<void> {
  await Promise.all(written.values());
  for (const name of written.keys()) restoreBlocking(streamOf(name));
  // On Node, a thread that is stuck on a dead mount blocks even `process.exit`. Bun lists none, and waits for none.
  const isReading = (): boolean => process.getActiveResourcesInfo().some((resource) => resource.startsWith("FSReq"));
  for (let waited = 0; isReading(); waited += 20) {
    if (waited >= 1000) process.kill(process.pid, "SIGKILL");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  process.exit(code);
}
