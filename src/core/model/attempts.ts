/**
 * What costs money or changes the host is a limited action: a call to an agent, or a service's `on_fail`. Each keeps a
 * list of its attempts. One is added, and the list is saved, before it starts. So no crash and no overlapping run lets
 * it pass its limit.
 */
import { InputError } from "../../text/errors.ts";
import { elapsed, MINUTE, parseDuration } from "../../time/duration.ts";
import type { Limit } from "./config.ts";
import type { Attempt } from "./service.ts";
import { newId, type Transaction } from "./snapshot.ts";

/** How long after its timeout a live run may take to note the end of an attempt. */
const TIME_TO_REPORT = 2 * MINUTE;

export function newAttempt(tx: Transaction, owner: string, timeout: number): Attempt {
  if (!tx.canCount) throw new Error("an attempt was begun that cannot be counted");
  return { token: newId(tx), at: tx.now, owner, timeout };
}

/** Whether its end will never be noted, because its run is dead or stuck. It stays counted. */
export function isCutOff(
  { ok, at, timeout, owner }: Attempt,
  now: number,
  isAlive: (owner: string) => boolean,
): boolean {
  return ok === undefined && (at + timeout + TIME_TO_REPORT < now || !isAlive(owner));
}

const MOST_ATTEMPTS = 100;

/** "3 in 1h". */
export function parseLimit(text: string): Limit {
  const [, count, duration] = /^\s*(\d+)\s+in\s+(\d.*)$/i.exec(text) ?? [];
  if (duration === undefined) throw new InputError('must be a number of attempts in a time, such as "3 in 1h"');
  const limit = { count: Number(count), span: parseDuration(duration) };
  if (limit.count < 1 || limit.count > MOST_ATTEMPTS) throw new InputError(`must allow 1 to ${MOST_ATTEMPTS} attempts`);
  if (limit.span === 0) throw new InputError("must name a time of more than zero");
  return limit;
}

export function attemptsWithin<A extends Pick<Attempt, "at">>(span: number, attempts: readonly A[], now: number): A[] {
  return attempts.filter(({ at }) => elapsed(at, now) < span);
}

/** While the limit is reached: when it will allow another attempt. */
export function limitedUntil({ count, span }: Limit, attempts: readonly Attempt[], now: number): number | undefined {
  if (count === 0) return Infinity;
  const blocking = attemptsWithin(span, attempts, now).at(-count);
  return blocking && blocking.at + span;
}

/** The attempts, with the end of one of them noted. */
export function withEnd<A extends Attempt>(attempts: readonly A[], token: string, end: Partial<A>): A[] {
  return attempts.map((attempt) => (attempt.token === token ? { ...attempt, ...end } : attempt));
}

const BACK_OFF = [1, 2, 5, 15, 60].map((minutes) => minutes * MINUTE);

/** The pause after so many failures in a row, of a call to an agent or of a message to a channel. */
export function backOffAfter(errors: number): number {
  return BACK_OFF[Math.min(errors, BACK_OFF.length) - 1] ?? 0;
}
