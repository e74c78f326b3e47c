// When a channel with `after` may hear of an incident, and what an acknowledgement lasts through.
import { readClock } from "../../support/wall-clock.ts";
import { ZONE } from "./setup.ts";
import { hasPassed, MINUTE } from "./time.ts";

export function inMaintenance(check, { periods }, at, clock = readClock(at, ZONE)) {
  const covers = ({ name, since, until }) => (name ?? check.name) === check.name && since <= at && at < until;
  return Boolean(check.maintenance?.holds(clock)) || periods.some(covers);
}

/** Whether the channel must hear nothing of the open incident, given the one that it last heard of. */
export function isKeptFrom(check, { after }, run, known) {
  const { incident } = check;
  if (!after || !incident || known === incident) return false;
  if (incident.isAcked) return true;
  let start = incident.since;
  while (inMaintenance(check, run, start)) start += MINUTE - (start % MINUTE);
  return start > run.now || !hasPassed(after, start, run.now);
}

/** What people did since the last run. */
export function takeAcks(checks, { acks }) {
  for (const { name, undo } of acks) {
    const { incident } = checks.find((check) => check.name === name);
    if (incident) incident.isAcked = !undo;
  }
}
