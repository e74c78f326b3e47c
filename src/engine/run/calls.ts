/** The three reasons to call an agent. Each is queued by under-way.ts, and counted by call-account.ts before it starts. */

import { watchedBy } from "../../config/agent-calls.ts";
import type { Check } from "../../config/model.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import type { Session, StoreTransaction } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { finishCheck, storeResult } from "./apply.ts";
import { checkAccount } from "./call-account.ts";
import { callAgent } from "./call-for-trigger.ts";
import { isAgentsFailureTold, runCheckIn } from "./check-in.ts";
import { diagnose } from "./diagnose.ts";
import type { Outcome } from "./run-check.ts";
import { owedByCheckIn } from "./timed.ts";
import type { World } from "./world.ts";

export interface Call {
  /** The ids of the checks whose results its prompt shows. */
  context: string[];
  /** The answer is a check's result. */
  givesResult?: boolean;
  /** Returns what the answer does to the state. */
  make(world: World, session: Session, snapshot: StoreSnapshot): Promise<(tx: StoreTransaction) => void>;
}

type OnResult = (outcome: Outcome) => void;

/** The check stays claimed and its memo unsaved until the call has ended, so a run that dies before it loses no news. */
export function triggerCall(probed: Outcome, onResult?: OnResult): Call {
  const { claimed, result, owed } = probed;
  return {
    context: claimed.check.agent?.context ?? [],
    async make(world, session, snapshot) {
      const outcome = await callAgent(
        world,
        snapshot,
        probed,
        checkAccount(world, session, claimed, { news: result.news, owed }),
      );
      onResult?.(outcome);
      return (tx) => finishCheck(tx, outcome);
    },
  };
}

export function checkInCall(claimed: ClaimedCheck<Check>, onResult?: OnResult): Call {
  return {
    context: claimed.check.agent?.context ?? [],
    givesResult: true,
    async make(world, session, snapshot) {
      const owed = owedByCheckIn(snapshot, claimed);
      const account = checkAccount(world, session, claimed, { owed });
      const outcome = { ...(await runCheckIn(world, snapshot, claimed, account)), owed };
      onResult?.(outcome);
      return (tx) => {
        storeResult(tx, outcome, isAgentsFailureTold);
        // The history counts the call's time once, as the agent's.
        finishCheck(tx, { ...outcome, duration: Math.max(0, outcome.duration - (outcome.call?.duration ?? 0)) });
      };
    },
  };
}

export function diagnosisCall({ config }: StoreSnapshot, id: string): Call {
  return {
    context: watchedBy(config, id)?.agent?.context ?? [],
    make: (world, session) => diagnose(world, session, id),
  };
}
