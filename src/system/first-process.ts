/**
 * PID 1 inherits every orphan, and must collect it when it ends or it stays a zombie. Neither runtime can wait for a
 * process that it did not start. A shell does so whenever it waits, so the shell becomes PID 1.
 */
import { existsSync } from "node:fs";

const SHELL = "/bin/sh";
const INIT = `stop=; trap stop=1 INT TERM HUP QUIT
"$@" &
[ "$stop" ] || wait $!
code=$?
while [ "$stop" ]; do stop=; kill $! 2>/dev/null; wait $!; code=$?; done
exit $code`;

type Execve = (program: string, args: string[], env: NodeJS.ProcessEnv) => never;

/** Replaces this process with a shell that runs `command` and passes signals on. If it returns, it says why it cannot. */
export function runUnderInit(command: string[], env: NodeJS.ProcessEnv): string {
  const { execve } = process as { execve?: Execve };
  if (!execve) return `Node ${process.versions.node} cannot`;
  if (!existsSync(SHELL)) return `without ${SHELL} it cannot`;
  return execve.call(process, SHELL, ["sh", "-c", INIT, "init", ...command], env);
}
