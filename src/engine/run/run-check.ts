/** One run of one check: the probe, then its trigger and its agent. It stores nothing. */

import { describeFailure } from "../../agents/attachments.ts";
import { failurePrompt, MOST_DATA, triggerPrompt } from "../../agents/prompt.ts";
import { describeRefusedTools, readReply } from "../../agents/reply.ts";
import type { Check } from "../../config/model.ts";
import { muteOn } from "../../core/incidents/mutes.ts";
import { cooldownOf, isTimed } from "../../core/model/config.ts";
import type { Proof, Result } from "../../core/model/result.ts";
import type { OwedCall } from "../../core/model/service.ts";
import { isCoolingDown, pullTrigger, type TriggerMemory } from "../../core/model/trigger.ts";
import { together, unreadNews } from "../../core/notify/news.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import { refusalIn } from "../../system/http/error-answer.ts";
import { matchWithinASecond } from "../../system/pattern.ts";
import { describeError } from "../../text/errors.ts";
import { fingerprint, keepEnds } from "../../text/text.ts";
import { clean, cleanNews, cleanResult, excerpter } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import type { Account } from "./call-account.ts";
import { type AgentCall, type CheckAgentClient, failureOfCall, onceFree, openAgentClient } from "./call-agent.ts";
import { recentRuns } from "./recent-runs.ts";
import type { Probed, World } from "./world.ts";

const OLD_VALUE_KEPT = 4000;

export interface Outcome {
  claimed: ClaimedCheck<Check>;
  /** Cleaned. Its `news` is what is to be told. */
  result: Result;
  /** Of the probe. */
  duration: number;
  /** The probe found something new, such as mail. That news is never dropped as a repeat. */
  isFresh?: boolean;
  fired: boolean;
  /** The trigger has fired on the same value as it last did. */
  isUnchanged?: boolean;
  triggerMemory?: TriggerMemory;
  call?: AgentCall;
  /** Set where the call is due at a set time. */
  owed?: OwedCall;
}

/** For a check whose probe is the call. */
export async function runCheckIn(
  world: World,
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  account: Account,
): Promise<Outcome> {
  const { agent } = claimed.check;
  return runCheck(world, snapshot, claimed, agent && (await openAgentClient(world, snapshot, claimed, agent, account)));
}

export async function runCheck(
  world: World,
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  line?: CheckAgentClient,
): Promise<Outcome> {
  const { unusable } = claimed.check;
  let duration = 0;
  try {
    if (unusable) return { claimed, duration, ...judge(snapshot, claimed, toFailure(unusable, "nothing")) };
    const probed = await (line ? probeWithAgent(world, snapshot, claimed, line) : world.probe(snapshot, claimed));
    duration = probed.duration;
    const outcome = { claimed, duration, call: line?.call, ...judge(snapshot, claimed, probed.result) };
    const hasSeenChange = claimed.check.waitsForChange && line?.call && failureOfCall(line.call.answer) === undefined;
    return hasSeenChange ? { ...outcome, triggerMemory: { value: line.gist, firedAt: claimed.at } } : outcome;
  } catch (error) {
    return {
      claimed,
      duration,
      call: line?.call,
      fired: false,
      result: cleanResult(snapshot.config, toFailure(error, "nothing")),
    };
  }
}

function probeWithAgent(
  world: World,
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  line: CheckAgentClient,
): Promise<Probed> {
  const probe = (): Promise<Probed> => {
    line.call = undefined;
    return world.probe(snapshot, claimed, line);
  };
  return onceFree(world, probe, () => line.call?.answer);
}

export function toFailure(error: unknown, proves?: Proof): Result {
  const body = refusalIn(error);
  return {
    status: "failed",
    message: describeError(error),
    ...(proves && { proves }),
    ...(body && { evidence: { body } }),
  };
}

/** Decides what of a result is news. The trigger sees the value as it came, before it is cleaned. */
function judge(
  snapshot: StoreSnapshot,
  claimed: ClaimedCheck<Check>,
  result: Result,
): Omit<Outcome, "claimed" | "duration"> {
  const { config } = snapshot;
  const { check, before, reason, at } = claimed;
  const { trigger, policy, isLimited } = check;
  const makesNews = !check.unusable && check.type.makesNews?.(check.keys) === true;
  // What is not passed on as news is not acted on either.
  const proves = result.status === "ok" ? undefined : result.proves;
  // An extra probe for an alert, or one during a mute or a cooldown, leaves any news for a later probe to find.
  if (reason === "recheck" || waitsOutMute(snapshot, claimed, result) || waitsOutCooldown(claimed, result)) {
    const memo = makesNews ? undefined : result.memo;
    return { fired: false, result: cleanResult(config, { ...result, news: undefined, memo, proves }) };
  }
  const hasNews = result.news !== undefined;
  const isFresh = hasNews && !isLimited;
  if (!trigger) return { fired: hasNews, isFresh, result: cleanResult(config, result) };

  const cooldown = cooldownOf(policy);
  const { fires, memory } = pullTrigger(trigger, {
    result,
    memory: before.trigger ?? {},
    cooldown,
    now: at,
    matches: matchWithinASecond,
    makesNews,
  });
  const fired = fires || reason === "wake";
  const isFilteredOut = !fired && typeof trigger === "object";
  const news = isFilteredOut ? undefined : (result.news ?? (fired ? subjectOf(check, result) : undefined));
  const passed = fired && check.agent ? fingerprint(subjectOf(check, result)) : memory.passed;
  const isUnchanged = fired && !isFresh && reason !== "wake" && !isTimed(check) && passed === before.trigger?.passed;
  const showsChange = fired && check.agent && trigger === "changed" && !isFresh;
  const shown = showsChange ? keepEnds(clean(config, subjectOf(check, result)), OLD_VALUE_KEPT) : memory.shown;
  const triggerMemory = { ...memory, passed, shown };
  return {
    fired,
    isFresh,
    isUnchanged,
    triggerMemory,
    result: cleanResult(config, { ...result, news, ...(isFilteredOut && { proves }) }),
  };
}

/** A mute forbids calls to the agent. Whether the result will still be there after the mute, and so can wait for it. */
function waitsOutMute(
  snapshot: StoreSnapshot,
  { check, token, timedFor }: ClaimedCheck<Check>,
  { news, outdated }: Result,
): boolean {
  // `heartbeat check` has no token, and shows what would happen without the mute.
  if (!check.agent || check.isLimited || timedFor !== undefined || outdated || token === "") return false;
  const isFleeting = news === undefined && (check.trigger === "changed" || check.policy.cooldown === 0);
  return !isFleeting && muteOn(snapshot, snapshot.state.services.get(check.id) ?? {}) !== undefined;
}

function waitsOutCooldown({ check, before, reason, at }: ClaimedCheck<Check>, { outdated }: Result): boolean {
  if (!check.agent || check.trigger !== "changed" || outdated || reason === "wake" || reason === "forced") return false;
  return isCoolingDown(check.policy, before.trigger, at);
}

/** What a trigger passes on. */
function subjectOf({ trigger }: Check, { value, message }: Result): string {
  return trigger === "failed" || value === undefined ? message : value || `(empty: ${message})`;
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

export function wakesAgent({ claimed: { check }, fired }: Outcome): boolean {
  return fired && check.agent !== undefined && !check.isLimited;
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

  const seen = subjectOf(check, result);
  const data =
    claimed.before.pending && outcome.owed
      ? together(together(outcome.owed.news, claimed.before.pending.aside), seen)
      : seen;
  const { shown } = claimed.before.trigger ?? {};
  if (shown !== undefined && shown !== data && check.trigger === "changed")
    line.background.push({ title: `The value of the check "${check.name}" before it changed`, text: shown });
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
