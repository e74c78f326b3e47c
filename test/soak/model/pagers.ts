// What a pager or a mirror is told about one check: no cooldown, no summary, and a resolve that nothing holds.
import { hasGivenUp } from "./actions.ts";
import { isHeld, isJustOver, troubleFor } from "./checks.ts";
import { isKeptFrom } from "./escalation.ts";
import { itemMemory } from "./items.ts";

/** Returns a function that holds the kinds tried in a run against the one owed. */
export function pager(check, channel) {
  const isMirror = channel.style === "mirror";
  const items = itemMemory(check, channel);
  /** The trigger that was accepted and is not yet resolved. */
  let open: { trouble: object; status: string; mayBeResolved?: boolean };
  /** Whether a trigger was tried in vain: for the open incident, and for one that has ended. It may have arrived. */
  let [isInDoubt, wasInDoubt] = [false, false];

  let heardGivingUp: object;

  function owed(trouble, run) {
    if (!trouble) return open || wasInDoubt ? "recovered" : undefined;
    if (isKeptFrom(check, channel, run, open?.trouble)) return undefined;
    if (isMirror) return open?.trouble === trouble ? "reminder" : "failing";
    const isWorse = open?.status === "degraded" && trouble.status === "failed";
    const isUntold = !open || open.mayBeResolved || isWorse || items.hasUntold() || hasGivenUp(check, heardGivingUp);
    return !isHeld(check, run, channel) && isUntold ? "failing" : undefined;
  }

  return function follow(tried, run) {
    const { fault } = run;
    const trouble = troubleFor(check, channel);
    if (isJustOver(check, channel)) [wasInDoubt, isInDoubt] = [wasInDoubt || isInDoubt, false];
    // A service has one key there, so the resolve of another incident does for this one too, if its trigger is tried.
    if (open || (trouble && (isMirror || owed(trouble, run)))) wasInDoubt = false;
    // Every post to a mirror holds all that is open, and a run may post twice.
    const kinds = tried.filter((kind, index) => !(isMirror && index > 0 && kind === "reminder"));
    const wanted = owed(trouble, run) ?? "";
    if (`${kinds}` !== wanted)
      return fault(`${channel.name} was owed [${wanted}] about ${check.name}, and got [${kinds}]`);

    const isTrigger = kinds.at(-1) !== "recovered";
    if (kinds.length === 0 || (isTrigger && !trouble)) return;
    if (isTrigger && channel.answer === "yes") {
      items.hear();
      heardGivingUp = check.givingUp;
    }
    if (channel.answer !== "yes") {
      if (isTrigger) isInDoubt ||= open?.trouble !== trouble;
      else if (open && channel.answer === "none") open.mayBeResolved = true;
    } else if (isTrigger) [open, isInDoubt] = [{ trouble, status: trouble.status }, false];
    else [open, wasInDoubt] = [undefined, false];
  };
}
