import { existsSync, promises as fs } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentClient } from "../agents/agent-client.ts";
import { duration, flag, optional } from "../schema/fields.ts";
import { findProgram } from "../system/command.ts";
import { describeFileError } from "../system/files.ts";
import { elapsed, formatAge, MINUTE } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";

interface SelfTest {
  step: string;
  ok: boolean;
  note: string;
}

const ECHOED = "the agent echoed a random word";

export const selfCheck = defineCheck({
  type: "self-check",
  summary: "heartbeat can save its files and reach its agent",
  pool: "network",
  timeout: MINUTE,
  every: 30 * MINUTE,
  callsAgent: true,
  keys: {
    execution_test: optional(flag("Make a live call to the agent."), true),
    execution_every: optional(duration("Skip the live call if any call succeeded this recently."), "0m"),
  },
  timeBetweenCalls: ({ execution_test, execution_every }) => (execution_test ? execution_every : Infinity),

  async probe({ execution_test, execution_every }, context) {
    const line = context.agent;
    const steps = [...(line ? findPrograms(line) : []), await tryStore(context.stateDir)];
    const canCall = steps.every(({ step, ok }) => ok || step === "store");
    const live = line && execution_test && canCall ? [await tryCall(line, execution_every, context)] : [];
    if (line) steps.push(countFailures(line, live[0]?.note === ECHOED), ...live);

    const failures = steps.filter(({ ok }) => !ok);
    const message = (failures.length > 0 ? failures : steps).map(({ note }) => note).join("; ");
    const items = failures.map(({ step, note }) => ({ key: step, status: "failed" as const, message: note }));
    return { status: failures.length > 0 ? "failed" : "ok", message, items, details: { steps } };
  },
});

function findPrograms({ agent }: AgentClient): SelfTest[] {
  const programs = { program: agent.runner.program?.(agent.keys), sandbox: agent.sandbox ? "bwrap" : undefined };
  return Object.entries(programs).flatMap(([step, name]) => {
    if (name === undefined) return [];
    const ok = findProgram(name, { env: agent.env, cwd: agent.workspace }) !== undefined;
    return [{ step, ok, note: ok ? `${name} is there` : `${name} is not on PATH (${agent.env.PATH})` }];
  });
}

const randomWord = (): string => `echo${Math.random().toString(36).slice(2, 10)}`;

/** Before the first run there is no store, and the place where it will be made is tried. */
async function tryStore(stateDir: string): Promise<SelfTest> {
  if (!existsSync(stateDir)) return tryStore(dirname(stateDir));
  const word = randomWord();
  const path = join(stateDir, `.${word}`);
  try {
    await fs.writeFile(path, word);
    const ok = (await fs.readFile(path, "utf8")) === word;
    return {
      step: "store",
      ok,
      note: ok ? "the store reads and writes" : `${stateDir} gave back other bytes than were written`,
    };
  } catch (error) {
    return { step: "store", ok: false, note: `cannot write in ${stateDir}: ${describeFileError(error)}` };
  } finally {
    await fs.unlink(path).catch(() => undefined);
  }
}

/** One outage that is over is no failure rate. It has had its incident, and must not open another as that one ends. */
function countFailures({ today }: AgentClient, hasJustAnswered: boolean): SelfTest {
  const outcomes = today.lastHour.flatMap(({ ok }) => ok ?? []);
  const failed = outcomes.filter((ok) => !ok).length;
  const succeeded = outcomes.length - failed;
  const outages = outcomes.filter((ok, index) => !ok && outcomes[index - 1] !== false).length;
  const isOver = outages === 1 && (hasJustAnswered || outcomes.at(-1) === true);
  const note = `agent calls in the last hour: ${failed} failed, ${succeeded} succeeded`;
  return { step: "failure rate", ok: failed === 0 || failed < succeeded || isOver, note };
}

async function tryCall(
  line: AgentClient,
  standsFor: number,
  { now, signal, excerpt }: ProbeContext,
): Promise<SelfTest> {
  const step = "execution";
  const sinceSuccess = elapsed(line.today.lastSuccess, now);
  if (!line.isAskedFor && sinceSuccess < standsFor)
    return { step, ok: true, note: `the agent answered ${formatAge(sinceSuccess)}` };
  const word = randomWord();
  const reply = await line.ask(`This is a test of the connection. Reply with exactly this word: ${word}`, signal, word);
  if ("notCalled" in reply) return { step, ok: true, note: `no live call: ${reply.notCalled}` };
  if (reply.error !== undefined) return { step, ok: false, note: `the live call failed: ${excerpt(reply.error)}` };
  return { step, ok: true, note: ECHOED };
}
