import type { Matcher } from "../schema/condition.ts";
import { fullStopwatch, noteStall } from "./clock.ts";
import { matchInThread } from "./pattern-thread.ts";
import { CAN_INTERRUPT_PATTERNS } from "./runtime.ts";

const LIMIT = 1000;
/** Milliseconds. Matching that takes less is ordinary work, like any other that probes do side by side. */
const SHORTEST_STALL = 20;

export const matchWithinASecond: Matcher = (pattern, text) => firstMatches([pattern], [text])[0] === 0;

/** The lines that match one of `wanted`, if that is given, and none of `unwanted`. */
export function filterWithinASecond(lines: string[], wanted?: RegExp[], unwanted: RegExp[] = []): string[] {
  const filter = (texts: string[], patterns: RegExp[], keep: boolean): string[] => {
    const found = firstMatches(patterns, texts);
    return texts.filter((_, index) => (found[index] !== -1) === keep);
  };
  return filter(wanted ? filter(lines, wanted, true) : lines, unwanted, false);
}

/** For each text, the index of the first pattern that matches it, or -1. */
function firstMatches(patterns: RegExp[], texts: string[]): number[] {
  const elapsed = fullStopwatch();
  // One that repeats nothing is quick on any text, and needs no thread.
  const canRunAway = patterns.some(({ source }) => /[*+{]/.test(source)) && texts.length > 0;
  const found = (canRunAway && !CAN_INTERRUPT_PATTERNS ? matchInThread : matchHere)(patterns, texts, LIMIT);
  if (elapsed() >= SHORTEST_STALL) noteStall(elapsed());
  if (Array.isArray(found)) return found;
  throw new Error(`the pattern ${found} was stopped after 1 s; it backtracks too much on this text`);
}

/** No timer can interrupt a pattern that backtracks without end. The `vm` watchdog can. */
function matchHere(patterns: RegExp[], texts: string[], timeout: number): number[] | RegExp {
  const { runInNewContext }: typeof import("node:vm") = require("node:vm");
  let running = /(?:)/;
  const matches = (pattern: RegExp, text: string): boolean => {
    running = pattern;
    return pattern.test(text);
  };
  const work = (): number[] => texts.map((text) => patterns.findIndex((pattern) => matches(pattern, text)));
  try {
    return runInNewContext("work()", { work }, { timeout });
  } catch {
    return running;
  }
}
