/** The seven classes, as people read them. */

import type { Status } from "../core/model/result.ts";
import { CLASSES, type Class, type Row, statusOfClass } from "../core/services/classify.ts";

export const CLASS_WORDS: Record<Class, string> = {
  parse_error: "unreadable",
  failed: "failed",
  stale: "stale",
  degraded: "degraded",
  never_seen: "never seen",
  unknown_age: "unknown age",
  ok: "ok",
};

const UNKNOWN = "unknown";
const AWAITED = "not yet due";

export function stateWords({ class: found, isAwaited, isUnknown }: Row): string {
  if (isUnknown) return UNKNOWN;
  return isAwaited ? AWAITED : CLASS_WORDS[found];
}

/** The worst of them. */
export function worstStatus(rows: Row[]): Status {
  const has = (status: Status): boolean => rows.some((row) => !row.isAwaited && statusOfClass(row.class) === status);
  return has("failed") ? "failed" : has("degraded") ? "degraded" : "ok";
}

export function byClass<T>(make: (found: Class) => T): Record<Class, T> {
  return Object.fromEntries(CLASSES.map((found) => [found, make(found)])) as Record<Class, T>;
}

export function countClasses(rows: Row[]): Record<Class, number> {
  const counts = byClass(() => 0);
  for (const row of rows) counts[row.class]++;
  return counts;
}

/** "2 failed, 1 stale, 9 ok". */
export function tallyClasses(rows: Row[], dress = (_: Class, text: string): string => text): string {
  const counts = countClasses(rows.filter(({ isAwaited }) => !isAwaited));
  const awaited = rows.filter(({ isAwaited }) => isAwaited).length;
  const words = rows.some(({ isUnknown }) => isUnknown) ? { ...CLASS_WORDS, unknown_age: UNKNOWN } : CLASS_WORDS;
  return CLASSES.filter((name) => counts[name] > 0)
    .map((name) => dress(name, `${counts[name]} ${words[name]}`))
    .concat(awaited > 0 ? `${awaited} ${AWAITED}` : [])
    .join(", ");
}
