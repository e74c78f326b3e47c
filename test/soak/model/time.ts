export const MINUTE = 60_000;
/** In minutes. */
export const DAY = 1440;

/** When the clock is set back, what then lies ahead of it keeps its age. The run is taken to come a tick after the last. */
export function afterStep(lastRun, now) {
  const isAhead = (time) => time > now + 30_000;
  return (time) => (isAhead(lastRun) && isAhead(time) ? time - (lastRun + MINUTE - now) : time);
}

/** Allows for a scheduler that starts a run a little early. */
export const hasPassed = (minutes, then, now) =>
  then === undefined || now - then >= minutes * MINUTE - Math.min(20_000, (minutes * MINUTE) / 4);
