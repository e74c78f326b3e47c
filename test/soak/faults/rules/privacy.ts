/** No password in an alert, a prompt or a ping. */
import { PASSWORD, STRANGE } from "../setup.ts";
import type { Moment } from "../truth.ts";

export function* nothingPrivateLeaves(runs: Moment[]) {
  for (const run of runs) {
    const sent = run.requests.flatMap(({ notices }) => notices.map((notice) => JSON.stringify(notice)));
    for (const text of [...sent, ...run.disclosed]) {
      const at = Math.max(text.indexOf(PASSWORD), text.indexOf(STRANGE));
      if (at >= 0) yield { run, text: `a password left the host, after "${text.slice(0, at).slice(-80)}"` };
    }
  }
}
