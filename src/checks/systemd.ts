import { constants } from "node:os";
import type { Status } from "../core/model/result.ts";
import { flag, oneOrMore, optional, parsed, period, text } from "../schema/fields.ts";
import { loadExeca } from "../system/command.ts";
import { InputError } from "../text/errors.ts";
import { inBrackets, listSome, plural } from "../text/text.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { findRestartLoops, type Loops, matchesAny, recall, type Sighting, summarize } from "./host/supervised.ts";
import { isWaitingToRestart, listSuspects, readEndings, showUnits, type Unit } from "./host/systemctl.ts";

/** What bears on a unit besides its own state. */
interface Circumstances {
  looping: Loops;
  /** The sockets, timers and paths that start units. */
  triggers: Unit[];
  maxRuntime: number;
}

export const systemd = defineCheck({
  type: "systemd",
  summary: "systemd's units are active, or none has failed",
  pool: "local",
  timeout: 15 * SECOND,
  keys: {
    unit: optional(oneOrMore(parsed(text("A unit that must be active. Default: no unit may be failed."), unitName))),
    ignore: optional(oneOrMore(text("Without unit: a unit to leave out, or a glob."))),
    max_runtime: optional(period("A oneshot, or a unit's start, fails after this long."), "24h"),
    user: optional(flag("Ask this user's own systemd, as systemctl --user does.")),
  },
  conflict: ({ unit, ignore }) =>
    unit && ignore ? { key: "ignore", message: 'has no effect with "unit": remove one of them' } : undefined,
  programs: () => ["systemctl"],
  prepare: loadExeca,

  async probe({ unit: named, ignore = [], max_runtime: maxRuntime, user = false }, context) {
    const manager = { ...context, user };
    const last = recall(context.memo);
    const isIgnored = matchesAny(ignore);
    const names =
      named ??
      [...new Set([...(await listSuspects(manager)), ...last.failed])].filter(
        (name) => !isIgnored(name) && !isIgnored(name.replace(/\.service$/, "")),
      );
    const shown = await showUnits(manager, names);
    const { looping, memo: restarts } = await findRestartLoops(shown, last.restarts, context.now, (name) =>
      readEndings(
        manager,
        shown.find((unit) => unit.name === name),
      ),
    );
    const idle = named ? shown.filter(({ ActiveState }) => ActiveState === "inactive") : [];
    const triggers = await showUnits(manager, idle.flatMap(triggersOf));
    const circumstances = { looping, triggers, maxRuntime };

    // A unit that nobody named may be stopped. One that had failed is watched until its next start has ended.
    const isTrouble = (unit: Unit): boolean =>
      (unit.ActiveState !== "inactive" && judge(unit, circumstances)[0] === "failed") ||
      (isUnsettled(unit) && last.failed.includes(unit.name));
    const units = named ? shown : shown.filter(isTrouble);
    const items = units.map((unit): Sighting => {
      const [status, words] = judge(unit, circumstances);
      // A unit that has taken too long is stuck, and nothing is mending it.
      const isStarting = unit.ActiveState === "activating" && unit.Type !== "oneshot" && unit.uptime <= maxRuntime;
      const isRestarting = isWaitingToRestart(unit) || isStarting;
      return { key: unit.name, status, message: `${unit.name} ${words}`, isUnsettled: isUnsettled(unit), isRestarting };
    });
    const states = units.map(({ name, ActiveState, SubState }) => [name, `${ActiveState} (${SubState})`]);
    const allIsWell = listSome(items.map(({ message }) => message)) || "no unit has failed";
    return {
      ...summarize(items, allIsWell, { ...last, restarts }),
      details: { units: Object.fromEntries(states) },
    };
  },
});

/** systemctl says nothing of a pattern that matches no unit, so the check would pass when they are all gone. */
function unitName(written: string): string {
  if (/[*?[]/.test(written)) throw new InputError('must be the name of a unit, such as "nginx.service", not a pattern');
  return written.trim();
}

function isUnsettled({ ActiveState, endedWell }: Unit): boolean {
  return (ActiveState === "activating" && !endedWell) || ActiveState === "deactivating";
}

function triggersOf({ TriggeredBy = "" }: Unit): string[] {
  return TriggeredBy.match(/\S+/g) ?? [];
}

/** Only a timer has this state. */
function hasElapsed({ SubState }: Unit): boolean {
  return SubState === "elapsed";
}

function judge(unit: Unit, { looping, triggers, maxRuntime }: Circumstances): [Status, string] {
  const { ActiveState: state, LoadState } = unit;
  const isOneshot = unit.Type === "oneshot";
  if (state === "failed") return ["failed", `has failed${inBrackets(causeOf(unit))}`];
  if (state === "inactive") {
    if (LoadState === "not-found") return ["failed", "does not exist"];
    if (LoadState !== "loaded") return ["failed", `cannot be started (${LoadState})`];
    if (unit.Result === "exec-condition") return ["ok", "was skipped by its ExecCondition"];
    const own = triggers.filter(({ name }) => triggersOf(unit).includes(name));
    const armed = own.find((each) => each.ActiveState === "active" && !hasElapsed(each));
    if (armed && unit.Result === "success") return ["ok", `is idle until ${armed.name} starts it`];
    if (own.length > 0 && own.every((each) => each.ActiveState !== "active"))
      return ["failed", `is not running, nor is ${listSome(own.map(({ name }) => name))}`];
    // One that remains after its exit, such as a firewall, is inactive only when it was stopped.
    const hasFinished = isOneshot && unit.RemainAfterExit !== "yes" && unit.Result === "success";
    return hasFinished ? ["ok", "is idle"] : ["failed", `is not running${inBrackets(causeOf(unit))}`];
  }
  const doubt =
    looping.get(unit.name)?.all === 0 ? "the journal does not show this user whether they were crashes" : "";
  if (looping.has(unit.name))
    return ["failed", `keeps restarting${inBrackets(plural(unit.restarts, "restart"), causeOf(unit) || doubt)}`];
  if (unit.endedWell) return ["ok", "is between two runs"];
  if (hasElapsed(unit)) return ["failed", "has elapsed, and has no next run"];
  if (isWaitingToRestart(unit)) return ["failed", `is waiting to restart${inBrackets(causeOf(unit))}`];
  if (state === "active" || state === "reloading" || state === "refreshing") return ["ok", "is active"];
  if (!isOneshot && (state !== "activating" || unit.uptime <= maxRuntime)) return ["degraded", `is still ${state}`];
  if (unit.uptime <= maxRuntime) return ["ok", "is running"];
  const been = `has been ${isOneshot ? "running" : "starting"} for ${formatDuration(unit.uptime)}`;
  return ["failed", `${been}; expected at most ${formatDuration(maxRuntime)}`];
}

/** `ExecMainCode` is how the process ended, as in waitid(2): 1 by an exit, 2 by a signal, 3 with a core dump. */
function causeOf({ Result = "success", ExecMainCode: how, ExecMainStatus: status }: Unit): string {
  if (Result === "success") return "";
  if (Result === "oom-kill") return "killed for lack of memory";
  const signal = Object.entries(constants.signals).find(([, number]) => `${number}` === status)?.[0];
  const exit = how === "1" && status !== "0" ? `exit ${status}` : "";
  const ending = how === "2" || how === "3" ? `killed by ${signal ?? status}` : exit;
  return Result === "exit-code" || Result === "signal" ? ending || Result : [Result, ending].filter(Boolean).join(", ");
}
