import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT } from "./home.ts";

const KEEPER = join(ROOT, "test/support/keeper.cjs");
const ONCE_MAPPED = 'echo && read _ && exec unshare --mount --pid --fork --kill-child --mount-proc sh -ec "$@"';

/**
 * Runs the script `setup` in new user, mount and PID namespaces, and returns a function that runs programs there.
 * A slip there cannot remount the machine's disks or signal its processes. Its files stay writable, except where
 * `setup` mounts over them. All that was started there ends with the test.
 */
export async function namespace(setup, env) {
  if (process.getuid() !== 0) throw new Error("this test needs root");
  const first = [`${setup}\n"$0" "$1"; exit`, process.execPath, KEEPER];
  const child = spawn("unshare", ["--user", "sh", "-c", ONCE_MAPPED, "sh", ...first], {
    env,
    detached: true,
    stdio: ["pipe", "pipe", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const ended = exited.then(() => Promise.reject(new Error("the namespace has ended, or the kernel allows none")));
  const next = (emitter, event) => Promise.race([once(emitter, event), ended]);
  onTestFinished(async () => {
    child.stdin.end();
    await exited;
  });

  // Every id stands for itself, since cron changes its user and groups. Only the machine's root may map so many.
  await next(child.stdout, "data");
  for (const map of ["uid_map", "gid_map"]) writeFileSync(`/proc/${child.pid}/${map}`, "0 0 65536");
  child.stdin.write("\n");
  await next(child, "message");

  /** One at a time. */
  return async (program, args, options = {}) => {
    child.send({ program, args, options: { ...options, env: { ...env, ...options.env } } });
    const [outcome] = await next(child, "message");
    return outcome;
  };
}
