/** One attempt of `on_fail`. */

import { addAnswer } from "../../core/notify/news.ts";
import { type ActionEnd, endAttempt } from "../../core/services/actions.ts";
import type { ClaimedAction } from "../../core/services/fixes.ts";
import { describeAction } from "../../output/actions.ts";
import { describeOutput, type Output } from "../../system/command.ts";
import { formatNear } from "../../time/zone.ts";
import { cleanEvidence, excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import { type Session, transact } from "../store-access/session.ts";
import type { World } from "./world.ts";

export type MadeAttempt = ClaimedAction & ActionEnd & { output: Output };

/** Its end is saved at once: only a probe that starts after that time can show whether it helped. */
export async function makeAttempt(
  { act, clock }: World,
  session: Session,
  claimed: ClaimedAction,
): Promise<MadeAttempt> {
  if (!act) throw new Error("an attempt was claimed in a world that cannot act");
  const { id, name, message, action, attempt } = claimed;
  const { config } = session.loaded;
  const excerpt = excerpter(config);
  const elapsed = clock.stopwatch();
  const { ok, ending, stdout, stderr } = await act.runAction({
    command: action.command,
    timeout: action.timeout,
    cwd: config.workspace,
    env: {
      ...config.env,
      HEARTBEAT_NAME: name,
      HEARTBEAT_MESSAGE: excerpt(message, MESSAGE_LENGTH),
      HEARTBEAT_ATTEMPT: `${attempt.number}`,
    },
  });
  const words = ok ? "" : describeOutput({ stdout, stderr }, excerpt);
  const outcome = [excerpt(ending), words].filter(Boolean).join(": ");
  const end = {
    ok,
    outcome,
    ending: words ? excerpt(ending) : undefined,
    duration: elapsed(),
    evidence: cleanEvidence(config, { stdout, stderr }),
  };
  transact(session, (tx) => {
    endAttempt(tx, id, attempt, end);
    // Without an incident there is no alert to say it in, and whoever asked for it may get no further one.
    const { incident, request, byHand } = attempt;
    const service = !byHand && (incident === undefined || request) && tx.state.services.get(id);
    const report = { ...attempt, by: request?.by, outcome, limit: action.limit };
    if (service)
      addAnswer(
        tx,
        service,
        describeAction(report, (at) => formatNear(at, tx.now, config.zone)),
        request?.channel,
      );
  });
  return { ...claimed, ...end, output: { stdout, stderr } };
}
