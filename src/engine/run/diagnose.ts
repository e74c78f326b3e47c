/** Asks a service's agent about its failure, and queues the reply behind the alert. */

import { describeFailure, type Failure } from "../../agents/attachments.ts";
import { failurePrompt } from "../../agents/prompt.ts";
import { readReply } from "../../agents/reply.ts";
import { watchedBy } from "../../config/agent-calls.ts";
import type { AgentUse, FullConfig } from "../../config/model.ts";
import type { DiagnosisRun } from "../../core/model/run.ts";
import { newId } from "../../core/model/snapshot.ts";
import { takeDiagnosis } from "../../core/notify/diagnoses.ts";
import { addDiagnosis, unreadNews } from "../../core/notify/news.ts";
import { renderEvidence } from "../../output/evidence.ts";
import { clean, cleanNews, excerpter } from "../store-access/clean.ts";
import { type Session, type StoreTransaction, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { describeCall, withNews } from "./apply.ts";
import { gatherBackground } from "./background.ts";
import { diagnosisAccount } from "./call-account.ts";
import type { QueuedCall } from "./call-agent.ts";
import { type AgentCall, makeCall, onceFree } from "./call-agent.ts";
import { recentRuns } from "./recent-runs.ts";
import type { World } from "./world.ts";

export function diagnosisCall({ config }: StoreSnapshot, id: string): QueuedCall {
  return {
    context: watchedBy(config, id)?.agent?.context ?? [],
    make: (world, session) => diagnose(world, session, id),
  };
}

/** It is taken only when its turn has come, so that a run that dies leaves those that wait to the next. */
async function diagnose(world: World, session: Session, id: string): Promise<(tx: StoreTransaction) => void> {
  const taken = transact(session, (tx) => {
    const service = takeDiagnosis(tx, id);
    return service && { snapshot: tx, service, token: newId(tx) };
  });
  if (!taken) return () => {};
  const { snapshot, service, token } = taken;
  const { config, now } = snapshot;
  const { name, incident } = service;
  const { agent: use, target } = watchedBy(config, id) ?? {};
  const runs = recentRuns(snapshot, id);
  const evidence = runs.findLast(({ kind }) => kind === "result")?.evidence;
  const raw = evidence ? `${incident.message}\n${renderEvidence(evidence)}` : incident.message;

  let call: AgentCall | undefined;
  let news: string | undefined = raw;
  if (use) {
    const failure: Failure = { ...incident, evidence, value: service.check?.last?.value, runs };
    const background = await gatherBackground(snapshot, id, use, true);
    const prompt = failurePrompt({ ...use, background }, name, clean(config, describeFailure(failure, config.zone)), {
      now,
      zone: config.zone,
    });
    const account = diagnosisAccount(world, session, id, incident.id);
    const ask = (): Promise<AgentCall> => makeCall(world, snapshot, use, account, prompt);
    call = await onceFree(world, ask, ({ answer }) => answer);
    news = newsOf(config, call, use, raw);
  }

  return (tx) => {
    const present = tx.state.services.get(id);
    const notice =
      present && news ? addDiagnosis(tx, present, incident.id, cleanNews(config, news), target) : undefined;
    if (!call || !("text" in call.answer)) return;
    const { status = "failed" } = present?.streak ?? {};
    const message = `asked agent "${call.agent}" about the failure`;
    const asked = describeCall(tx, call.answer, call);
    const run: DiagnosisRun = { kind: "diagnosis", id: token, at: now, status, message, evidence, call: asked };
    tx.journal.runs.push({ id, run: notice ? withNews(tx, run, notice) : run });
  };
}

/** The agent's reply, unless that says that all is well. If there is no reply, the failure's own text is sent. */
function newsOf(config: FullConfig, { answer }: AgentCall, use: AgentUse, raw: string): string | undefined {
  const unread = (why: string): string => unreadNews(excerpter(config)(why), raw);
  if ("notCalled" in answer) return unread(answer.notCalled);
  if (answer.error !== undefined) return unread(answer.error);
  const { silent, text } = readReply(answer.text, use.ackMaxChars);
  return silent ? undefined : text;
}
