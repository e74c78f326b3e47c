import { spawnSync } from "node:child_process";

/** The state letters that `ps` shows for a process; empty when there is none. */
export function stateOf(pid) {
  return spawnSync("ps", ["-o", "stat=", "-p", `${pid}`.trim()], { encoding: "utf8" }).stdout.trim();
}

/** A container may have no init to collect the dead, so a zombie counts as ended. */
export function hasEnded(pid) {
  return /^(Z|$)/.test(stateOf(pid));
}
