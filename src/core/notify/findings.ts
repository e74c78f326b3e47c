/** What an agent has found lately, so that the same finding is not sent again and again. */

import { DAY, hasPassed } from "../../time/duration.ts";
import type { AgentFinding, CheckState } from "../model/service.ts";

const MOST_FINDINGS = 100;

/** A finding that stands is told again after this long. */
const REMEMBERED = 7 * DAY;
const MOST_OLDER_SHOWN = 10;

/** Those of the last day, and the latest before. A check that runs at most once a day is to say all of it each time. */
export function recentFindings(check: CheckState | undefined, now: number, every = 0): AgentFinding[] {
  const all = check?.findings?.filter(({ at }) => !hasPassed(every < DAY ? REMEMBERED : DAY, at, now)) ?? [];
  return all.filter(({ at }, index) => index >= all.length - MOST_OLDER_SHOWN || !hasPassed(DAY, at, now));
}

/** Remembers an agent's finding. Returns whether it is new: the agent has not said it in the last day. */
export function addFinding(check: CheckState, text: string, now: number): boolean {
  const plain = (finding: string): string => finding.toLowerCase().replace(/\s+/g, " ").trim();
  const recent = recentFindings(check, now);
  const same = recent.find((finding) => plain(finding.text) === plain(text));
  const isNew = !same || hasPassed(DAY, same.repeatedAt ?? same.at, now);
  const finding = isNew ? { at: now, text } : { ...same, repeatedAt: now };
  check.findings = [...recent.filter((other) => other !== same), finding].slice(-MOST_FINDINGS);
  return isNew;
}
