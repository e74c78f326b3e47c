// What a channel that people read is told about one check.
import { hasGivenUp } from "./actions.ts";
import { isHeld, isHeldByDay, isJustOver, troubleFor } from "./checks.ts";
import { isKeptFrom } from "./escalation.ts";
import { itemMemory } from "./items.ts";
import { DAY, hasPassed } from "./time.ts";

interface Alert {
  kind: string;
  trouble: object;
  status: string;
  at: number;
  reminders: number;
  /** An all-clear was accepted since. */
  cleared?: boolean;
  /** An all-clear got no answer, and may have arrived. */
  mayBeCleared?: boolean;
}

/** Returns a function that holds the kinds tried in a run against those owed. */
export function reader(check, channel, { quietSummary }) {
  const cooldown = check.cooldown ?? 60;
  const items = itemMemory(check, channel);
  /** The last alert that was accepted, and when one last said that things had got worse. */
  let last: Alert, escalatedAt: number;
  /** "missed" or "missed?": what is owed if the open incident ends untold, and what is owed for earlier ones. */
  let ifUntold: string, missed: string;

  let heardGivingUp: object, troubleBefore: object;

  function owed(trouble, now) {
    const isCool = hasPassed(cooldown, last?.at, now);
    const mayBeBack = check.failAfter > 1 && !check.incident && check.results[0] !== "ok";
    const mayBeOver = check.recoverAfter > 1 && check.incident && check.results[0] === "ok";
    if (!trouble && (mayBeBack || mayBeOver)) return undefined;
    if (!trouble) return last && !last.cleared && (last.kind !== "flapping" || isCool) ? "recovered" : undefined;
    if (!last || last.cleared) return isCool ? "failing" : "flapping";
    const isWorse = last.status === "degraded" && trouble.status === "failed";
    if (items.hasUntold() || hasGivenUp(check, heardGivingUp) || (isWorse && hasPassed(cooldown, escalatedAt, now)))
      return "failing";
    if (last.mayBeCleared) return "flapping";
    if (trouble.isAcked) return undefined;
    const slowed = trouble.status === "degraded" ? DAY : Math.min(60 * 2 ** last.reminders, DAY);
    if (hasPassed(check.cooldown ?? (last.kind === "flapping" ? cooldown : slowed), last.at, now)) return "reminder";
    return isCool && (isWorse || last.trouble !== trouble) ? "reminder?" : undefined;
  }

  function hear(kind, trouble, now) {
    if (kind === "missed") missed = undefined;
    else if (kind === "recovered") last.cleared = true;
    else {
      if (kind === "failing" && last?.status === "degraded" && trouble.status === "failed") escalatedAt = now;
      const reminders = kind === "reminder" ? 1 + (last.trouble === trouble ? last.reminders : 0) : 0;
      last = { kind, trouble, status: trouble.status, at: now, reminders };
      ifUntold = undefined;
      items.hear();
      heardGivingUp = check.givingUp;
    }
  }

  return function follow(kinds, run) {
    const { now, fault, moved } = run;
    if (last) last.at = moved(last.at);
    escalatedAt = moved(escalatedAt);
    const held = isHeld(check, run, channel);
    if (isJustOver(check, channel))
      [missed, ifUntold] = [missed === "missed" ? missed : (ifUntold ?? missed), undefined];
    const trouble = troubleFor(check, channel);
    const isKept = trouble && isKeptFrom(check, channel, run, !last?.cleared && last?.trouble);
    // What on_fail has acted on is told in the end, whatever holds it now.
    if (check.hasJustActed && trouble && !isKept && (!last || last.cleared)) ifUntold = "missed";
    const wanted = (held ? [] : [missed, !isKept && owed(trouble, now)])
      .filter((kind) => kind && (!kind.endsWith("?") || kinds.includes(kind.slice(0, -1))))
      .map((kind) => kind.replace("?", ""));
    const differs = `${wanted.sort()}` !== `${kinds.toSorted()}`;
    if (differs) return fault(`${channel.name} was owed [${wanted}] about ${check.name}, and got [${kinds}]`);

    if (trouble && !isKept && (last?.trouble !== trouble || last.cleared)) {
      if (held ? (quietSummary ?? !isHeldByDay(check, run, channel)) : kinds.some((kind) => kind !== "missed"))
        ifUntold = "missed";
      else if (!held && (differs || channel.wasRefusing || channel.refusals > 0)) ifUntold ??= "missed?";
    }
    if (channel.answer === "yes") for (const kind of kinds) hear(kind, trouble ?? troubleBefore, now);
    else if (channel.answer === "none" && kinds.includes("recovered")) last.mayBeCleared = true;
    troubleBefore = trouble;
  };
}
