// What a pager or a mirror is told about one check: no cooldown, and a resolve that nothing holds.
// What began and ended in quiet hours reaches a pager after them, as a trigger and its resolve.
import { hasGivenUp } from "./actions.ts";
import { isHeld, isHeldByDay, isJustOver, troubleFor } from "./checks.ts";
import { isKeptFrom } from "./escalation.ts";
import { itemMemory } from "./items.ts";

/** Returns a function that holds the kinds tried in a run against the one owed. */
export function pager(check, channel, { quietSummary }) {
  const isMirror = channel.style === "mirror";
  const items = itemMemory(check, channel);
  /** The trigger that was accepted and is not yet resolved. */
  let open: { trouble: object; status: string; mayBeResolved?: boolean };
  /** Whether a trigger was tried in vain: for the open incident, and for one that has ended. It may have arrived. */
  let [isInDoubt, wasInDoubt] = [false, false];
  /** Whether quiet hours have held a trigger: for the open incident, and for one that has ended. */
  let [isDelayed, wasDelayed] = [false, false];

  let heardGivingUp: object;

  function owed(trouble, run) {
    if (!trouble) return open || wasInDoubt ? "recovered" : undefined;
    if (isKeptFrom(check, channel, run, open?.trouble)) return undefined;
    if (isMirror) return open?.trouble === trouble ? "reminder" : "failing";
    return !isHeld(check, run, channel) && isUntold(trouble) ? "failing" : undefined;
  }

  function isUntold(trouble) {
    const isWorse = open?.status === "degraded" && trouble.status === "failed";
    return !open || open.mayBeResolved || isWorse || items.hasUntold() || hasGivenUp(check, heardGivingUp);
  }

  const waitsForMorning = (trouble, run) =>
    !isMirror &&
    isHeld(check, run, channel) &&
    !isHeldByDay(check, run, channel) &&
    !isKeptFrom(check, channel, run, open?.trouble) &&
    isUntold(trouble);

  /** The kinds owed for an incident that is over and was never sent. A page that may be closed is resolved first. */
  function owedLate(run) {
    const steps = [open && "recovered", ...(isHeld(check, run, channel) ? [] : ["failing", "recovered"])].filter(
      Boolean,
    );
    if (channel.answer !== "yes") return steps.slice(0, 1);
    [open, wasInDoubt, wasDelayed] = [undefined, false, !steps.includes("failing")];
    return steps;
  }

  return function follow(tried, run) {
    const { fault } = run;
    const trouble = troubleFor(check, channel);
    const expect = (wanted, kinds) => {
      if (`${kinds}` !== `${wanted}`)
        fault(`${channel.name} was owed [${wanted}] about ${check.name}, and got [${kinds}]`);
    };
    if (isJustOver(check, channel)) {
      [wasInDoubt, isInDoubt] = [wasInDoubt || isInDoubt, false];
      [wasDelayed, isDelayed] = [wasDelayed || isDelayed, false];
    }
    // A page that is surely open, or that goes out now, stands for it.
    if ((open && !open.mayBeResolved) || (trouble && (open || owed(trouble, run)))) wasDelayed = false;
    if (wasDelayed && !trouble) return expect(owedLate(run), tried);
    if (trouble && waitsForMorning(trouble, run)) {
      isDelayed ||= quietSummary !== false && open?.trouble !== trouble;
      if (wasInDoubt && !wasDelayed && !open) {
        wasInDoubt = channel.answer !== "yes";
        return expect(["recovered"], tried);
      }
    }
    // A service has one key there, so the resolve of another incident does for this one too, if its trigger is tried.
    if (open || (trouble && (isMirror || owed(trouble, run)))) wasInDoubt = false;
    // Every post to a mirror holds all that is open, and a run may post twice.
    const kinds = tried.filter((kind, index) => !(isMirror && index > 0 && kind === "reminder"));
    expect(owed(trouble, run) ?? "", kinds);

    const isTrigger = kinds.at(-1) !== "recovered";
    if (kinds.length === 0 || (isTrigger && !trouble)) return;
    if (isTrigger && channel.answer === "yes") {
      items.hear();
      isDelayed = false;
      heardGivingUp = check.givingUp;
    }
    if (channel.answer !== "yes") {
      if (isTrigger) isInDoubt ||= open?.trouble !== trouble;
      else if (open && channel.answer === "none") open.mayBeResolved = true;
    } else if (isTrigger) [open, isInDoubt] = [{ trouble, status: trouble.status }, false];
    else [open, wasInDoubt] = [undefined, false];
  };
}
