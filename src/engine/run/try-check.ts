import type { Paths } from "../../config/load.ts";
import type { Check } from "../../config/model.ts";
import { warningsOfType } from "../../config/warnings.ts";
import { isEnabled, stateOf } from "../../core/schedule/due.ts";
import type { ClaimedCheck } from "../../core/services/claims.ts";
import type { Table } from "../../text/json.ts";
import { findCheck } from "../store-access/lookup.ts";
import { openSession, type Session } from "../store-access/session.ts";
import { type StoreSnapshot, takeSnapshot } from "../store-access/snapshot.ts";
import { accountByHand } from "./call-account.ts";
import { callAgent } from "./call-for-trigger.ts";
import { runCheckIn } from "./check-in.ts";
import { dryWorld, realWorld } from "./real-world.ts";
import { type Outcome, runCheck, wakesAgent } from "./run-check.ts";
import { tick } from "./tick.ts";
import type { World } from "./world.ts";

/** One run of one check, now, that stores nothing but the count of its call. A dry run shows the prompt whether or not the trigger fires. */
export function checkTrier(paths: Paths, dryRun: boolean): (name: string) => Promise<Outcome> {
  const world = dryRun ? dryWorld(paths) : realWorld(paths);
  const session = openSession(world);
  if (session.loaded.error) throw session.loaded.error;
  const stored = takeSnapshot(paths, session.loaded.config);
  const lag = stored.now - world.clock.now();
  return (name) => tryCheck({ paths, world, session, dryRun }, { ...stored, now: world.clock.now() + lag }, name);
}

interface Trial {
  paths: Paths;
  world: World;
  session: Session;
  dryRun: boolean;
}

async function tryCheck(
  { paths, world, session, dryRun }: Trial,
  stored: StoreSnapshot,
  name: string,
): Promise<Outcome> {
  const check = findCheck(stored.config, name, stored.dir);
  const snapshot = await withContext(paths, stored, check);
  const claimed = unclaimed(snapshot, check, check.isLimited || (dryRun && check.agent) ? "wake" : "forced");
  const account = accountByHand(world, session, check);
  let outcome = await (check.isLimited
    ? runCheckIn(world, snapshot, claimed, account)
    : runCheck(world, snapshot, claimed));
  const warnings = dryRun ? warningsOfType(snapshot.config, check, snapshot.now) : [];
  if (warnings.length > 0) outcome.result.details = { ...outcome.result.details, warnings };
  // No incident opens here, so a failed result stands for one.
  if (check.trigger === "failed" && outcome.result.status === "failed")
    outcome = { ...outcome, fired: true, result: { ...outcome.result, news: outcome.result.message } };
  return wakesAgent(outcome) ? callAgent(world, snapshot, outcome, account) : outcome;
}

function unclaimed(snapshot: StoreSnapshot, check: Check, reason: "wake" | "forced"): ClaimedCheck<Check> {
  const before = { fingerprint: "", ...stateOf(snapshot, check), wake: undefined };
  return { check, token: "", reason, at: snapshot.now, before };
}

/** Before the first run, the prompt would show nothing of its `context`. So a tick on a scratch copy probes those checks. */
async function withContext(paths: Paths, snapshot: StoreSnapshot, { agent }: Check): Promise<StoreSnapshot> {
  const names = (agent?.context ?? []).flatMap((id) => {
    const other = snapshot.config.checks.get(id);
    return other && !other.isLimited && isEnabled(snapshot, other) && !stateOf(snapshot, other)?.last
      ? [other.name]
      : [];
  });
  return names.length > 0 ? (await tick(dryWorld(paths), { names, force: true })).snapshot : snapshot;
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
