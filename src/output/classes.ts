/** The seven classes, as people read them. */

import type { ServiceStatus } from "../core/report/health.ts";
import { CLASSES, type Class, isWell, type Row, statusOfClass } from "../core/services/classify.ts";

const CLASS_WORDS: Record<Class, string> = {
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

/** For a terminal. */
export function statusWord({ health, shown }: ServiceStatus): string {
  return health === "maintenance" ? health : stateWords(shown);
}

/** What the record says, where that is not how the service stands: "last result ok: HTTP 200". */
export function describeLastResult({ health, row, shown }: ServiceStatus): string | undefined {
  if (row === shown) return health === "ok" && !isWell(row) ? "no incident yet" : undefined;
  const isResult = row.class === statusOfClass(row.class);
  return `${isResult ? "last result " : ""}${stateWords(row)}${row.reason && `: ${row.reason}`}`;
}

export function countClasses(rows: Row[]): Record<Class, number> {
  const counts = Object.fromEntries(CLASSES.map((found) => [found, 0])) as Record<Class, number>;
  for (const row of rows) counts[row.class]++;
  return counts;
}

/** "2 failed, 1 stale, 9 ok". */
export function tallyClasses(rows: Row[], dress = (_: Class, text: string): string => text): string[] {
  const due = rows.filter(({ isAwaited }) => !isAwaited);
  const counts = countClasses(due);
  const words = rows.some(({ isUnknown }) => isUnknown) ? { ...CLASS_WORDS, unknown_age: UNKNOWN } : CLASS_WORDS;
  return CLASSES.filter((name) => counts[name] > 0)
    .map((name) => dress(name, `${counts[name]} ${words[name]}`))
    .concat(due.length < rows.length ? `${rows.length - due.length} ${AWAITED}` : []);
}
