/** Our own stdout, stderr and exit. The streams are opened on first use: an idle run has no need of them. */
import { isatty } from "node:tty";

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

const opened = new Set<NodeJS.WriteStream>();

export function openOutput(name: "stdout" | "stderr"): NodeJS.WriteStream {
  const stream = process[name];
  // A reader that has had enough, such as `head`, is no error of ours.
  if (!opened.has(stream)) stream.on("error", () => {});
  opened.add(stream);
  return stream;
}

/** Prints a text and a line break. */
export function print(text: string): void {
  openOutput("stdout").write(`${text}\n`);
}

export function printError(text: string): void {
  openOutput("stderr").write(`${text}\n`);
}

/**
 * Ends the process, whatever a probe that was given up on still holds open. First its output must be out, since
 * `process.exit` cuts a pipe short.
 */
export async function exit(code: number): Promise<void> {
  for (const stream of opened) if (stream.writableLength > 0) await new Promise((resolve) => stream.write("", resolve));
  // A thread that is stuck on a dead mount blocks even `process.exit`.
  const isReading = (): boolean => process.getActiveResourcesInfo().some((resource) => resource.startsWith("FSReq"));
  for (let waited = 0; isReading(); waited += 20) {
    if (waited >= 1000) process.kill(process.pid, "SIGKILL");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  process.exit(code);
}
