/** What `context` and `include` add to a prompt. */
import { type Attachment, describeLatest, describeTroubles } from "../../agents/attachments.ts";
import type { AgentUse } from "../../config/model.ts";
import { holdOn } from "../../core/incidents/holds.ts";
import { isOurs } from "../../core/model/config.ts";
import type { Snapshot, Transaction } from "../../core/model/snapshot.ts";
import type { State } from "../../core/model/state.ts";
import { enrol } from "../../core/services/sync.ts";
import { describeFileError, readText, resolvePath } from "../../system/files.ts";
import { LIMITS } from "../../text/limits.ts";
import { clean } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { type FinishedProbe, noteProbe } from "./note-probe.ts";
import type { World } from "./world.ts";

export interface Sources {
  world: World;
  /** What the probe of this check finds, if its stored result is about to be replaced. */
  probed(id: string): Promise<FinishedProbe> | undefined;
  /** What the run's other probes have found, after a short wait for them. */
  probedSoFar(): Promise<FinishedProbe[]>;
}

/** For a call on behalf of the service `id`. It is redacted, and not yet cut. */
export async function gatherBackground(
  sources: Sources,
  snapshot: StoreSnapshot,
  id: string,
  { agent, context, include }: AgentUse,
  withTroubles: boolean,
): Promise<Attachment[]> {
  const { config } = snapshot;
  const [files, awaited, others] = await Promise.all([
    Promise.all(include.map((file) => readInclude(file, agent.workspace))),
    Promise.all(context.flatMap((other) => sources.probed(other) ?? [])),
    withTroubles ? sources.probedSoFar() : [],
  ]);
  const present = foresee({ ...snapshot, now: sources.world.clock.now() }, new Set([...awaited, ...others]));
  const { state, now } = present;
  const values = context.map((other) =>
    describeLatest(config.checks.get(other)?.name ?? other, state.services.get(other)?.check ?? {}, {
      now,
      zone: config.zone,
    }),
  );
  const attachments = [...files, ...values];
  if (withTroubles) {
    const troubled = [...state.services.values()].filter((one) => one.incident && one.id !== id && isOurs(config, one));
    const troubles = troubled.map((one) => ({ ...one, heldBy: holdOn(present, one)?.reason }));
    attachments.push(describeTroubles(troubles, config.zone));
  }
  return attachments.map(({ title, text }) => ({ title, text: clean(config, text) }));
}

/** The agent is told of a file that cannot be read, so that it can say what it had to do without. */
async function readInclude(file: string, workspace: string): Promise<Attachment> {
  const text = await readText(resolvePath(file, workspace), LIMITS.include).catch(
    (error) => `(it cannot be read: ${describeFileError(error)})`,
  );
  return { title: `The file ${file}`, text: text.trim() };
}

/** How things will stand once these results are stored, so that a briefing is not one run behind. */
function foresee(snapshot: Snapshot, probes: Set<FinishedProbe>): Snapshot {
  const { config, state, now } = snapshot;
  const unstored = [...probes].filter(
    ({ claimed }) => state.services.get(claimed.check.id)?.check?.last?.at !== claimed.at,
  );
  if (unstored.length === 0) return snapshot;
  const journal = { events: [], notices: [], spans: [], runs: [] };
  const scratch: Transaction = {
    config,
    state: structuredClone(state) as State,
    now,
    journal,
    canCount: true,
    canRemember: true,
  };
  for (const probe of unstored) {
    const { service, own } = enrol(scratch, probe.claimed.check);
    noteProbe(scratch, service, own, probe);
  }
  return scratch;
}
