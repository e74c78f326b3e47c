/** Our own stdout, stderr and exit. The streams are opened on first use: an idle run has no need of them. */
import { fstatSync } from "node:fs";
import { isatty } from "node:tty";

export function isTerminal(fd: 0 | 1 | 2): boolean {
  // Under cron it is a pipe, which can be told without loading Node's terminal code.
  return fstatSync(fd).isCharacterDevice() && isatty(fd);
}

export function usesColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR === undefined ? isTerminal(1) && TERM !== "dumb" : FORCE_COLOR !== "0";
}

export function terminalWidth(): number {
  return (isTerminal(1) && process.stdout.columns) || Number(process.env.COLUMNS) || 80;
}

/** Prints a text and a line break. */
export function print(text: string): void {
  writeLine(process.stdout, text);
}

export function printError(text: string): void {
  writeLine(process.stderr, text);
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  // A reader that has had enough, such as `head`, is no error of ours.
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  stream.write(`${text}\n`);
}

/**
 * Ends the process once its output is out: `process.exit` would cut a pipe short. A probe that was given up on may
 * still hold the event loop, though, and a thread stuck on a dead mount blocks even `process.exit`.
 */
export function exitWhenDone(code: number): void {
  process.exitCode = code;
  setInterval(() => {
    if ([process.stdout, process.stderr].some((stream) => stream.writableLength > 0 && !stream.destroyed)) return;
    if (process.getActiveResourcesInfo().some((resource) => resource.startsWith("FSReq")))
      process.kill(process.pid, "SIGKILL");
    process.exit();
  }, 1000).unref();
}
