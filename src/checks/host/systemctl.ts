/** What systemd says of its units. */

import { uptime } from "node:os";
import { listSome } from "../../text/text.ts";
import { SECOND } from "../../time/duration.ts";
import type { ProbeContext } from "../check-type.ts";
import { hasTool, runTool, toolError } from "./run-tool.ts";
import { type Endings, LOOP, type Restartable } from "./supervised.ts";

const PROPERTIES = [
  "Id",
  "LoadState",
  "ActiveState",
  "SubState",
  "Type",
  "RemainAfterExit",
  "Restart",
  "Result",
  "TriggeredBy",
  "NRestarts",
  "ExecMainCode",
  "ExecMainStatus",
  "ExecMainStartTimestamp",
  "ExecMainStartTimestampMonotonic",
  "InactiveExitTimestamp",
  "InactiveExitTimestampMonotonic",
] as const;

/** From systemd's sd-messages.h. */
const MESSAGES = { restart: "5eb03494b6584870a536b337290809b3", failure: "d9b373ed55a64feb8242e02dbe79a49c" };

/** Only a service has all the properties. */
export type Unit = Restartable & Partial<Record<(typeof PROPERTIES)[number], string>>;
interface Manager extends ProbeContext {
  user: boolean;
}

/** The units that have failed, and the services that run or are about to. */
export async function listSuspects(manager: Manager): Promise<string[]> {
  const table = await systemctl(manager, "list-units", "--plain", "--no-legend", "--full");
  return [...table.matchAll(/^(\S+) +\S+ +(\S+) +(\S+)/gm)]
    .filter(([, name = "", state, sub]) => state === "failed" || (name.endsWith(".service") && sub !== "exited"))
    .map(([, name = ""]) => name);
}

export async function showUnits(manager: Manager, names: string[]): Promise<Unit[]> {
  if (names.length === 0) return [];
  const blocks = await systemctl(manager, "show", `--property=${PROPERTIES.join(",")}`, "--", ...names);
  return blocks.split("\n\n").map((block) => {
    const unit = Object.fromEntries([...block.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value]));
    if (!unit.Id || !unit.ActiveState) throw new Error(`systemctl did not show the state of ${listSome(names)}`);
    // A oneshot has a new main process for each of its commands, and no unit has one during ExecStartPre.
    const isStarting = unit.ActiveState === "activating" && !isWaitingToRestart(unit);
    const start = unit.Type === "oneshot" || isStarting ? "InactiveExit" : "ExecMainStart";
    return {
      ...unit,
      name: unit.Id,
      restarts: Number(unit.NRestarts ?? 0),
      uptime: ageOf(unit[`${start}Timestamp`], unit[`${start}TimestampMonotonic`], manager.now),
      endedWell: isWaitingToRestart(unit) ? unit.Result === "success" && mayRestartAfterSuccess(unit) : undefined,
    };
  });
}

/**
 * systemd gives each time by two clocks, and either can overstate an age: the date after the clock was set, and the
 * time since boot after a sleep. In an LXC guest the two count from different boots. So the lesser age above 0 is taken.
 */
function ageOf(date = "", monotonic = "0", now: number): number {
  const byDate = now - Date.parse(date.replace(/^\w+ (\S+) (\S+) UTC$/, "$1T$2Z"));
  const byBoot = uptime() * SECOND - Number(monotonic) / 1000;
  const ages = [byDate, byBoot].filter((age) => age > 0);
  return ages.length > 0 ? Math.min(...ages) : 0;
}

export function isWaitingToRestart({ SubState = "" }: Partial<Unit>): boolean {
  return SubState.startsWith("auto-restart");
}

function mayRestartAfterSuccess({ Restart = "always" }: Partial<Unit>): boolean {
  return Restart === "always" || Restart === "on-success";
}

/** systemd forgets how a run ended when the next one starts. A user who may not read the journal sees no entries. */
export async function readEndings(manager: Manager, unit: Unit | undefined): Promise<Endings | undefined> {
  if (!unit?.Restart || !mayRestartAfterSuccess(unit) || !hasTool("journalctl", manager)) return undefined;
  const options = ["--quiet", "--output=json", "--output-fields=MESSAGE_ID", "--lines=200"];
  const matches = [
    `--since=-${LOOP.within / SECOND}s`,
    `${manager.user ? "USER_UNIT" : "UNIT"}=${unit.name}`,
    ...Object.values(MESSAGES).map((id) => `MESSAGE_ID=${id}`),
  ];
  const { stdout } = await runTool("journalctl", [...options, ...matches], manager);
  const count = (id: string): number => stdout.split(`"${id}"`).length - 1;
  return { all: Math.max(count(MESSAGES.restart), count(MESSAGES.failure)), crashes: count(MESSAGES.failure) };
}

export async function systemctl(manager: Manager, ...args: string[]): Promise<string> {
  const { user } = manager;
  // cron sets no XDG_RUNTIME_DIR, and that is where systemctl looks for the user's manager.
  const env = user ? { XDG_RUNTIME_DIR: manager.env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}` } : {};
  const finished = await runTool("systemctl", [...(user ? ["--user"] : []), ...args], manager, { ...env, TZ: "UTC" });
  // In a chroot it says that it ignores the command, and exits 0.
  const isIgnored = finished.stdout === "" && /ignoring (command|request)/i.test(finished.stderr);
  if (finished.exitCode !== 0 || isIgnored) throw toolError("systemctl", finished, manager);
  return finished.stdout;
}
