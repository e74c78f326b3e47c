/** Bounds on two things that `truth.ts` follows for a service: its count of bad results, and who has answered it. */
import { DAY } from "../../../src/time/duration.ts";
import { allows } from "./excuses.ts";
import { had, isRemembered, type Run, trueTime } from "./history.ts";
import type { ServiceSetup } from "./setup.ts";

/** For a `fail_after` such as "2 of 6". */
export function shareCounter() {
  /** The latest results, and whether each may, or surely does, count as bad. */
  const [may, must]: boolean[][] = [[], []];
  const reaches = (results: boolean[], { failAfter, failAmong }: ServiceSetup) =>
    failAmong !== undefined && results.slice(-failAmong).filter(Boolean).length >= failAfter;
  return {
    mayAdd: (isBad: boolean) => void may.push(isBad),
    mustAdd: (isBad: boolean) => void must.push(isBad),
    mayForget: () => void must.splice(0),
    mayReach: (service: ServiceSetup) => reaches(may, service),
    mustReach: (service: ServiceSetup) => reaches(must, service),
  };
}

export interface Answers {
  /** Its incident may be acknowledged, or surely is. */
  mayBeAcked: boolean;
  isAcked: boolean;
  /** How long it has surely lasted, outside maintenance. */
  age: number;
  /** The same, as a failure. */
  failedAge: number;
}

function lengthOf({ events, acked }: Run, id: string) {
  const { length } = events.findLast((event) => event.type === "ack" && event.id === id);
  return length ?? (acked[id] === "failed" ? DAY : Infinity);
}

export function answerFollower(id: string) {
  let ack: { status: string; run: number; at: number; length: number; isSure: boolean };
  let sureSince: number, failedSince: number;

  return function follow(run: Run, before: Run, { sure, latest, mayBeOpen, changedIn, mayHaveEnded }): Answers {
    if (run.acked[id])
      ack = {
        status: run.acked[id],
        run: run.number,
        at: (before ?? run).at,
        length: lengthOf(run, id),
        isSure: true,
      };
    const hasWorsened = ack?.status === "degraded" && sure === "failed" && isRemembered(run);
    if (!mayBeOpen || hasWorsened) ack = undefined;
    if (ack && allows(run, "acknowledged trouble changed")) ack.isSure &&= changedIn < ack.run && latest === ack.status;
    const isClockOff = had(run, "clock step", "wrong clock") && allows(run, "a hold moves with the clock");
    if (ack && (run.at - ack.at >= ack.length || (isClockOff && ack.length < DAY))) ack.isSure = false;

    // Nothing shows whether time that a wrong clock hid passed before the trouble began, or after.
    if (before?.clockError && run.clockError === 0 && allows(run, "a hold under a wrong clock")) {
      const hidden = run.elapsed - run.setup.tick;
      if (sureSince > before.lastRight) sureSince += hidden;
      if (failedSince > before.lastRight) failedSince += hidden;
    }
    if (mayHaveEnded) sureSince = undefined;
    else if (sure && isRemembered(run)) sureSince ??= trueTime(run);
    if (sureSince === undefined || sure !== "failed") failedSince = undefined;
    else if (isRemembered(run)) failedSince ??= trueTime(run);
    const now = allows(run, "a hold under a wrong clock") ? run.lastRight : trueTime(run);
    return {
      failedAge: now - (failedSince ?? now),
      mayBeAcked: Boolean(ack),
      isAcked: Boolean(ack?.isSure),
      age: now - (sureSince ?? now),
    };
  };
}
