import type { Check } from "../../config/model.ts";
import { muteOn } from "../../core/incidents/mutes.ts";
import { cooldownOf, isTimed } from "../../core/model/config.ts";
import type { Proof, Result } from "../../core/model/result.ts";
import type { OwedCall } from "../../core/model/service.ts";
import {
  describeValues,
  isCoolingDown,
  OLD_VALUE_KEPT,
  pullTrigger,
  type TriggerMemory,
  withHeld,
} from "../../core/model/trigger.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { refusalIn } from "../../system/http/error-answer.ts";
import { matchWithinASecond } from "../../system/pattern.ts";
import { describeError } from "../../text/errors.ts";
import { fingerprint, keepEnds } from "../../text/text.ts";
import { clean, cleanResult } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { AgentCall } from "./call-agent.ts";
import type { World } from "./world.ts";

export interface Outcome {
  claimed: ClaimedCheck<Check>;
  /** Cleaned. Its `news` is what is to be told. */
  result: Result;
  /** Of the probe. */
  duration: number;
  /** The probe found something new, such as mail. That news is never dropped as a repeat. */
  isFresh?: boolean;
  fired: boolean;
  /** The trigger has fired on the same value as it last did. */
  isUnchanged?: boolean;
  /** The values that have waited for a cooldown, with any that this probe has added. */
  released?: string;
  triggerMemory?: TriggerMemory;
  call?: AgentCall;
  /** Set where the call is due at a set time. */
  owed?: OwedCall;
}

export async function runCheck(world: World, snapshot: StoreSnapshot, claimed: ClaimedCheck<Check>): Promise<Outcome> {
  const { unusable } = claimed.check;
  let duration = 0;
  try {
    const probed = unusable
      ? { result: toFailure(unusable, "nothing"), duration }
      : await world.probe(snapshot, claimed);
    duration = probed.duration;
    return { claimed, duration, ...judge(snapshot, claimed, probed.result) };
  } catch (error) {
    return { claimed, duration, fired: false, result: cleanResult(snapshot.config, toFailure(error, "nothing")) };
  }
}

export function toFailure(error: unknown, proves?: Proof): Result {
  const body = refusalIn(error);
  return {
    status: "failed",
    message: describeError(error),
    ...(proves && { proves }),
    ...(body && { evidence: { body } }),
  };
}

/** Decides what of a result is news. The trigger sees the value as it came, before it is cleaned. */
function judge(
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  result: Result,
): Omit<Outcome, "claimed" | "duration"> {
  const { config } = snapshot;
  const { check, before, reason, at } = claimed;
  const { trigger, policy } = check;
  const makesNews = !check.unusable && check.type.makesNews?.(check.keys) === true;
  // What is not passed on as news is not acted on either.
  const proves = result.status === "ok" ? undefined : result.proves;
  const withoutNews = (memo: unknown): Result => cleanResult(config, { ...result, news: undefined, memo, proves });
  // An extra probe calls no agent, but a changed value that it sees may be gone by the next.
  const mustWait = waitsOutCooldown(claimed, result) || (reason === "recheck" && trigger === "changed" && !makesNews);
  // What a probe finds by its memo is still there for a later one, as after an extra probe for an alert or a mute.
  if ((mustWait ? result.news !== undefined : reason === "recheck") || waitsOutMute(snapshot, claimed, result))
    return { fired: false, result: withoutNews(makesNews ? undefined : result.memo) };
  const isFresh = result.news !== undefined;
  const { held = [], heldFor: _, ...remembered } = before.trigger ?? {};
  if (!trigger) {
    const triggerMemory = held.length > 0 ? remembered : undefined;
    return { fired: isFresh, isFresh, triggerMemory, result: cleanResult(config, result) };
  }

  const { fires, memory } = pullTrigger(trigger, {
    result,
    memory: remembered,
    cooldown: cooldownOf(policy),
    now: at,
    matches: matchWithinASecond,
    makesNews,
  });
  const seen = subjectOf(check, result);
  const kept = (value: string): string => keepEnds(clean(config, value), OLD_VALUE_KEPT);
  if (mustWait) {
    const triggerMemory = fires ? withHeld({ ...before.trigger, value: memory.value }, kept(seen)) : undefined;
    return { fired: false, triggerMemory, result: withoutNews(result.memo) };
  }
  const fired = fires || reason === "wake" || held.length > 0;
  const [latest = seen, ...earlier] = fires ? [seen, ...held] : held;
  const subject = describeValues([latest, ...earlier]);
  const isFilteredOut = !fired && typeof trigger === "object";
  const news = isFilteredOut ? undefined : (result.news ?? (fired ? subject : undefined));
  const passed = fired && check.agent ? fingerprint(latest) : memory.passed;
  const isAskedFor = reason === "wake" || isTimed(check);
  const isUnchanged = fired && !isFresh && !isAskedFor && held.length === 0 && passed === remembered.passed;
  const shown = fired && check.agent && trigger === "changed" && !isFresh ? kept(latest) : memory.shown;
  return {
    fired,
    isFresh,
    isUnchanged,
    released: held.length > 0 ? clean(config, subject) : undefined,
    triggerMemory: { ...memory, passed, shown, ...(held.length > 0 && { firedAt: at }) },
    result: cleanResult(config, { ...result, news, ...(isFilteredOut && { proves }) }),
  };
}

/** A mute forbids calls to the agent. Whether the result will still be there after the mute, and so can wait for it. */
function waitsOutMute(
  snapshot: StoreSnapshot,
  { check, token, timedFor }: ClaimedCheck<Check>,
  { news, outdated }: Result,
): boolean {
  // `heartbeat check` has no token, and shows what would happen without the mute.
  if (!check.agent || timedFor !== undefined || outdated || token === "") return false;
  const isFleeting = news === undefined && (check.trigger === "changed" || check.policy.cooldown === 0);
  return !isFleeting && muteOn(snapshot, snapshot.state.services.get(check.id) ?? {}) !== undefined;
}

function waitsOutCooldown({ check, before, reason, at }: ClaimedCheck<Check>, { outdated }: Result): boolean {
  if (!check.agent || check.trigger !== "changed" || outdated || reason === "wake" || reason === "forced") return false;
  return isCoolingDown(check.policy, before.trigger, at);
}

/** What a trigger passes on. */
export function subjectOf({ trigger }: Check, { value, message }: Result): string {
  return trigger === "failed" || value === undefined ? message : value || `(empty: ${message})`;
}

export function wakesAgent({ claimed: { check }, fired, call }: Outcome): boolean {
  return fired && check.agent !== undefined && !call;
}
