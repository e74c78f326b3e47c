// When a channel with `after` may hear of an incident, and what an acknowledgement lasts through.
import { readClock } from "../../support/wall-clock.ts";
import { ZONE } from "./setup.ts";
import { hasPassed, MINUTE } from "./time.ts";

export function inMaintenance(check, { periods }, at, clock = readClock(at, ZONE)) {
  const covers = ({ name, since, until }) => (name ?? check.name) === check.name && since <= at && at < until;
  return Boolean(check.maintenance?.holds(clock)) || periods.some(covers);
}

/** Whether the channel must hear nothing of the open incident, given the one that it last heard of. */
export function isKeptFrom(check, { after, least }, run, known) {
  const { incident } = check;
  if (!after || !incident || known === incident) return false;
  if (incident.isAcked) return true;
  const start = clockStart(check, least, run);
  return start > run.now || !hasPassed(after, start, run.now);
}

const reached = ({ incident }, level) => (level === "failed" ? incident.failedSince : incident.since);

function clockStart(check, level, run) {
  const since = reached(check, level);
  let start = since;
  while (inMaintenance(check, run, start)) start += MINUTE - (start % MINUTE);
  const last = check.bouts?.[level];
  const pause = since - last?.until;
  return start === since && pause >= 0 && pause <= last.length && pause <= 30 * MINUTE ? last.until - last.age : start;
}

/** The open incident falls below this level. The clock may run on if it is soon back. */
export function endBout(check, level, until, run) {
  const [length, age] = [reached(check, level), clockStart(check, level, run)].map((at) => Math.max(0, until - at));
  check.bouts = { ...check.bouts, [level]: check.incident.isAcked ? undefined : { until, length, age } };
}

/** What people did since the last run. */
export function takeAcks(checks, { acks, now }) {
  for (const { name, undo } of acks) {
    const { incident } = checks.find((check) => check.name === name);
    if (incident) Object.assign(incident, { isAcked: !undo, ackedAt: now });
  }
}
