/** Rehearses outages: the real tick, again and again, in a virtual world. */

import type { Channel, Check, FullConfig } from "../../config/model.ts";
import { acknowledge } from "../../core/incidents/acks.ts";
import type { DeliveryResult } from "../../core/model/notice.ts";
import type { Result } from "../../core/model/result.ts";
import { emptyState, type State } from "../../core/model/state.ts";
import type { Message } from "../../output/message.ts";
import type { Simulation } from "../../output/simulation.ts";
import { memoryStore } from "../../store/memory-store.ts";
import type { Store } from "../../store/store.ts";
import { elapsed } from "../../time/duration.ts";
import { probe as realProbe } from "../run/real-world.ts";
import { tick } from "../run/tick.ts";
import type { Probed, World } from "../run/world.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, transact } from "../store-access/session.ts";
import { type Scenario, stretchAt } from "./scenario.ts";
import { Transcript } from "./transcript.ts";
import { virtualJobs } from "./virtual-jobs.ts";
import { virtualWorld } from "./virtual-world.ts";

const MESSAGES = { ok: "simulated success", degraded: "simulated warning", failed: "simulated failure" };

/** Of the stored state only the swap counts, since it is part of the rota. */
export async function simulate(written: FullConfig, scenario: Scenario, swap?: State["swap"]): Promise<Simulation> {
  const config = { ...written, checks: new Map([...written.checks].map(([id, check]) => [id, withoutValues(check)])) };
  const transcript = new Transcript(scenario);
  const memory = memoryStore({ ...emptyState("simulated"), swap });
  const store: Store = {
    ...memory,
    appendLogs(journal, ...rest) {
      for (const { id, run } of journal.runs) transcript.noteCall(config.checks.get(id)?.name ?? id, run);
      return memory.appendLogs(journal, ...rest);
    },
  };
  let now = scenario.from;

  function resultOf(name: string, at: number): Result {
    const outage = stretchAt(scenario.outages, name, at);
    if (outage) transcript.noteSeen(outage, now);
    const status = outage?.status ?? "ok";
    return { status, message: MESSAGES[status] };
  }
  const probe = ({ name }: Check): Result => resultOf(name, now);

  /** A check-in reads its real checklist, since that decides whether there is a call. */
  async function probeOrCall(world: World, ...[snapshot, claimed, agent]: Parameters<World["probe"]>): Promise<Probed> {
    const { name, type, keys, unusable } = claimed.check;
    if (!agent || unusable || stretchAt(scenario.outages, name, now)) return world.probe(snapshot, claimed);
    if (type.needsAgent) return { ...(await realProbe(snapshot, claimed, agent, now)), duration: 0 };
    const pause = type.timeBetweenCalls?.(keys) ?? 0;
    if (pause < Infinity && elapsed(agent.today.lastSuccess, now) >= pause) await agent.ask("");
    return world.probe(snapshot, claimed);
  }

  function send({ name }: Channel, message: Message): DeliveryResult {
    if (stretchAt(scenario.cuts, name, now)) return { accepted: [], error: "simulated cut", rejected: true };
    transcript.noteMessage(name, message);
    return { accepted: message.notices };
  }

  const reportJobs = virtualJobs(store, config, now, resultOf);
  for (; now < scenario.until; now += scenario.tick) {
    reportJobs(now);
    const world = virtualWorld(store, { run: `${now}`, now, config, probe, send });
    const { snapshot, attempts } = await tick({ ...world, probe: (...asked) => probeOrCall(world, ...asked) });
    for (const attempt of attempts) transcript.noteAttempt(attempt);
    transcript.noteRun(snapshot);
    // One at the very time of a run comes after it, so that it can answer that run's alert.
    for (const { name, at, for: length } of scenario.acks.filter(({ at }) => at >= now && at < now + scenario.tick)) {
      const acknowledged = transact(openSession(world), (tx) =>
        acknowledge(tx, findService(tx, name).id, { for: length }),
      );
      transcript.events.acks.push({ name, at, acknowledged });
    }
  }
  return transcript.finish(config);
}

/** A simulated probe has no value, so a trigger that looks at one has nothing to fire on. */
function withoutValues(check: Check): Check {
  return check.trigger === "always" || check.trigger === "failed" ? check : { ...check, trigger: undefined };
}
