/** When a cheap probe's result is worth a word from an agent, or a notice of its own. */

import { type Condition, holds, type Matcher, parseCondition } from "../../schema/condition.ts";
import { InputError } from "../../text/errors.ts";
import { fingerprint } from "../../text/text.ts";
import { hasPassed } from "../../time/duration.ts";
import type { Result } from "./result.ts";
import type { CheckState } from "./service.ts";

const WORDS = ["always", "non-empty", "changed", "failed"] as const;

/** In characters. Beyond this the oldest values are dropped. */
const MOST_HELD = 20_000;
export const OLD_VALUE_KEPT = 4000;

export type Trigger = (typeof WORDS)[number] | Condition;
export type TriggerMemory = NonNullable<CheckState["trigger"]>;

export function parseTrigger(text: string): Trigger {
  const word = WORDS.find((word) => word === text.trim().toLowerCase());
  if (word) return word;
  if (/^\s*([<>=!]|[\w-]+:)/.test(text)) return parseCondition(text);
  throw new InputError(`must be ${WORDS.join(", ")}, or a condition such as "> 5"`);
}

interface TriggerInput {
  result: Result;
  memory: TriggerMemory;
  cooldown: number;
  now: number;
  matches: Matcher;
  /** Whether the check's type makes news of its own. */
  makesNews: boolean;
}

/** Whether the trigger fires, and what to remember once that has been dealt with. */
export function pullTrigger(
  trigger: Trigger,
  { result, memory, cooldown, now, matches, makesNews }: TriggerInput,
): { fires: boolean; memory: TriggerMemory } {
  const value = result.value ?? result.message;
  // It follows incidents and not results: see notify/diagnoses.ts.
  if (trigger === "failed") return { fires: false, memory: {} };
  // A probe that broke has seen nothing, and says so by its own alert.
  if (result.status === "failed" && !result.value) return { fires: false, memory };
  if (trigger === "always") return { fires: true, memory };
  if (trigger === "changed") {
    // Such a probe finds what is new by its memo: "no new mail" after some is no change.
    const findsNews = makesNews && result.memo !== undefined;
    const fires = findsNews ? result.news !== undefined : fingerprint(value) !== memory.value;
    return { fires, memory: { ...memory, value: fingerprint(value), ...(fires && { firedAt: now }) } };
  }
  const isTrue = trigger === "non-empty" ? value !== "" : holds(trigger, value, matches);
  if (!isTrue) return { fires: false, memory: {} };
  // A number that stays over its limit is the same trouble, but other text is other news.
  const seen = trigger === "non-empty" ? fingerprint(value) : undefined;
  const isOther = memory.value !== undefined && seen !== memory.value;
  const fires = result.news !== undefined || isOther || hasPassed(cooldown, memory.firedAt, now);
  return { fires, memory: { ...(fires ? { firedAt: now } : memory), value: seen } };
}

/** The memory, with a `changed` value that has to wait for the cooldown. */
export function withHeld(memory: TriggerMemory, value: string): TriggerMemory {
  const held = [value, ...(memory.held ?? []).filter((other) => other !== value)];
  while (held.length > 1 && held.join("\n").length > MOST_HELD) held.pop();
  return { ...memory, held };
}

/** Values as one text. The newest is first, where no cut can take it. */
export function describeValues([latest = "", ...earlier]: readonly string[]): string {
  return earlier.length > 0 ? [latest, "(before that, the newest first)", ...earlier].join("\n") : latest;
}

/** When the values that wait for a cooldown are to be passed on, or `Infinity` if none do. */
export function heldUntil(policy: { cooldown?: number }, memory: TriggerMemory | undefined, now: number): number {
  if (!memory?.held) return Infinity;
  return isCoolingDown(policy, memory, now) ? (memory.firedAt ?? now) + (policy.cooldown ?? 0) : now;
}

/** Whether a cooldown that the user has set keeps a `changed` trigger from calling its agent again. */
export function isCoolingDown(
  { cooldown = 0 }: { cooldown?: number },
  memory: TriggerMemory | undefined,
  now: number,
): boolean {
  return !hasPassed(cooldown, memory?.firedAt, now);
}
