import { loadValidConfig, type Paths } from "../../config/load.ts";
import type { Check } from "../../config/model.ts";
import { warningsOfType } from "../../config/warnings.ts";
import { isEnabled, stateOf } from "../../core/schedule/due.ts";
import type { Table } from "../../text/json.ts";
import { findCheck } from "../store-access/lookup.ts";
import { takeSnapshot } from "../store-access/snapshot.ts";
import { UNCOUNTED } from "./call-account.ts";
import type { Prober } from "./call-agent.ts";
import { dryWorld, realWorld } from "./real-world.ts";
import { callAgent, type Outcome, runCheck, wakesAgent } from "./run-check.ts";

/** One run of one check, now, that leaves no trace. A dry run shows the prompt whether or not the trigger fires. */
export async function tryCheck(paths: Paths, name: string, dryRun: boolean): Promise<Outcome> {
  const snapshot = takeSnapshot(paths, loadValidConfig(paths));
  const check = findCheck(snapshot.config, name);
  const run = (one: Check, reason: "wake" | "forced"): Promise<Outcome> => {
    const before = { fingerprint: "", ...stateOf(snapshot, one), wake: undefined };
    return runCheck(prober, snapshot, { check: one, token: "", reason, at: snapshot.now, before });
  };
  const prober: Prober = {
    world: dryRun ? dryWorld(paths) : realWorld(paths),
    accountFor: () => UNCOUNTED,
    probedSoFar: async () => [],
    // Before the first run, the prompt would show nothing of its context.
    probed(id) {
      const other = snapshot.config.checks.get(id);
      const isWanted = other && !other.callsAgent && isEnabled(snapshot, other) && !stateOf(snapshot, other)?.last;
      return isWanted ? run(other, "forced") : undefined;
    },
  };
  let outcome = await run(check, check.callsAgent || (dryRun && check.agent) ? "wake" : "forced");
  const warnings = dryRun ? warningsOfType(snapshot.config, check, snapshot.now) : [];
  if (warnings.length > 0) outcome.result.details = { ...outcome.result.details, warnings };
  // No incident opens here, so a failed result stands for one.
  if (check.trigger === "failed" && outcome.result.status === "failed")
    outcome = { ...outcome, fired: true, result: { ...outcome.result, news: outcome.result.message } };
  return wakesAgent(outcome) ? callAgent(prober, snapshot, outcome) : outcome;
}

export function outcomeJson({ claimed: { check }, result, duration, fired, call }: Outcome, dryRun: boolean): Table {
  const { status, message, value = null, details = {}, evidence = null, news } = result;
  const shown = call && dryRun ? { prompt: call.prompt } : { news, triggered: check.trigger && fired };
  return {
    name: check.name,
    type: check.type.type,
    status,
    message,
    value,
    duration_ms: duration,
    details,
    evidence,
    ...shown,
  };
}
