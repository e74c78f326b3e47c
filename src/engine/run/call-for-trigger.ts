/** The call that follows a probe whose trigger has fired. */

import { describeFailure } from "../../agents/attachments.ts";
import { failurePrompt, MOST_DATA, triggerPrompt } from "../../agents/prompt.ts";
import { describeRefusedTools, readReply } from "../../agents/reply.ts";
import type { Result } from "../../core/model/result.ts";
import { together, unreadNews } from "../../core/notify/news.ts";
import { cleanNews, excerpter } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { finishCheck } from "./apply.ts";
import { oldValue } from "./background.ts";
import { type Account, checkAccount } from "./call-account.ts";
import type { QueuedCall } from "./call-agent.ts";
import { onceFree, openAgentClient } from "./call-agent.ts";
import { recentRuns } from "./recent-runs.ts";
import { type Outcome, subjectOf } from "./run-check.ts";
import type { World } from "./world.ts";

/** The check stays claimed and its memo unsaved until the call has ended, so a run that dies before it loses no news. */
export function triggerCall(probed: Outcome, onResult?: (outcome: Outcome) => void): QueuedCall {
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

/** Hands what the probe found to the check's agent. If that does not work out, it goes to people as it is, once. */
export async function callAgent(
  world: World,
  snapshot: StoreSnapshot,
  outcome: Outcome,
  account: Account,
): Promise<Outcome> {
  const { config } = snapshot;
  const { claimed, result, isFresh, isUnchanged } = outcome;
  const { check } = claimed;
  if (!check.agent) return outcome;
  const line = await openAgentClient(world, snapshot, claimed, check.agent, account);
  const conclude = (changes: Partial<Result>): Outcome => ({
    ...outcome,
    call: line.call,
    result: { ...result, ...changes },
  });
  const unread = (why: string): Outcome =>
    conclude({ news: isUnchanged ? undefined : unreadNews(excerpter(config)(why), result.news ?? "") });

  const seen = outcome.released ?? subjectOf(check, result);
  const data =
    claimed.before.pending && outcome.owed
      ? together(together(outcome.owed.news, claimed.before.pending.aside), seen)
      : seen;
  const { shown } = claimed.before.trigger ?? {};
  if (shown !== undefined && shown !== data && check.trigger === "changed")
    line.background.push(oldValue({ name: check.name, value: shown }));
  // An all-clear for mail that the agent saw only a part of would lose the rest.
  if (isFresh && data.length > MOST_DATA) return unread("there is too much of it");
  const moment = { now: world.clock.now(), zone: config.zone };
  const isFailure = check.trigger === "failed" && result.status === "failed";
  const prompt = isFailure
    ? failurePrompt(line, check.name, failureOf(snapshot, outcome), moment)
    : triggerPrompt(line, check, data, moment);
  const answer = await onceFree(
    world,
    () => line.ask(prompt),
    (answer) => answer,
  );
  if ("notCalled" in answer) return unread(answer.notCalled);
  if (answer.error !== undefined) return unread(answer.error);

  const { silent, text } = readReply(answer.text, line.ackMaxChars);
  const refusal = answer.refusedTools?.length ? describeRefusedTools(line.agent.id, answer.refusedTools) : "";
  const news = [silent ? "" : text, refusal].filter(Boolean).join("\n\n");
  return conclude({ news: news ? cleanNews(config, news) : undefined });
}

/** For a failing check that was woken or tried. Any other waits for its incident, in diagnose.ts. */
function failureOf(snapshot: StoreSnapshot, { claimed: { check, at }, result }: Outcome): string {
  const { message, evidence, value } = result;
  const since = snapshot.state.services.get(check.id)?.incident?.since ?? at;
  return describeFailure(
    { since, message, evidence, value, runs: recentRuns(snapshot, check.id) },
    snapshot.config.zone,
  );
}
