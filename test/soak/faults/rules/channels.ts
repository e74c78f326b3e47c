/** When a channel can be told. */
import { HOUR, MINUTE } from "../../../../src/time/duration.ts";
import { isRemembered, type Run, stepBackOf, trueTime } from "../history.ts";
import type { ChannelSetup } from "../setup.ts";

export const TICKS_ALLOWED = 2;
const BACK_OFF = [1, 2, 5, 15, 60].map((minutes) => minutes * MINUTE);

export const works = ({ manners }: Run, { name, lostAddress }: ChannelSetup) =>
  ["accepts", "takes one notice", "refuses a recipient"].includes(manners[name] ?? "accepts") && !lostAddress;

/** Is given each run in turn, and says whether the channel may be in a back-off as that begins. */
export function backOffFollower(name: string) {
  /** For each run in a row in which the channel refused, the end of the longest back-off that this can have earned it. */
  let [ends, moved]: number[][] = [[], []];
  return (run: Run) => {
    const now = trueTime(run);
    // A back-off may keep its length through a step back of the clock.
    moved = moved.map((end) => end - stepBackOf(run));
    const isBackingOff = [...ends, ...moved].some((end) => now < end && end - now <= HOUR);
    const last = run.requests.findLast(({ channel }) => channel === name);
    if (last?.accepted && isRemembered(run)) [ends, moved] = [[], []];
    if (last && !last.accepted) {
      ends.push(last.manner === "404" ? now + (BACK_OFF[ends.length] ?? HOUR) : 0);
      moved.push(ends.at(-1));
    }
    return isBackingOff;
  };
}
