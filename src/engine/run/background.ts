/** What `context` and `include` add to a prompt. */
import { type Attachment, describeLatest, describeTroubles } from "../../agents/attachments.ts";
import type { AgentUse } from "../../config/model.ts";
import { holdOn } from "../../core/incidents/holds.ts";
import { isOurs } from "../../core/model/config.ts";
import { OLD_VALUE_KEPT, type TriggerMemory } from "../../core/model/trigger.ts";
import { describeFileError, readText, resolvePath } from "../../system/files.ts";
import { LIMITS } from "../../text/limits.ts";
import { keepEnds } from "../../text/text.ts";
import { clean } from "../store-access/clean.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

type ContextValue = NonNullable<TriggerMemory["context"]>[number];

/** For a call on behalf of the service `id`. It is redacted, and not yet cut. */
export async function gatherBackground(
  snapshot: StoreSnapshot,
  id: string,
  { agent, context, include, instructions }: AgentUse,
  withTroubles: boolean,
): Promise<Attachment[]> {
  const { config, state, now } = snapshot;
  const files = await Promise.all(include.map((file) => readInclude(file, agent.workspace)));
  const since = state.services.get(id)?.check?.answeredAt;
  const values = context.map((other) => {
    const { name = other, type, keys = {} } = config.checks.get(other) ?? {};
    const { last, shared } = state.services.get(other)?.check ?? {};
    // "No new mail" after some is no change.
    const seen = shared?.isNews ? shared.at : (shared?.value ?? (type?.makesNews?.(keys) ? "" : last?.message));
    return {
      ...describeLatest(name, { last, shared }, { now, zone: config.zone }, since),
      gist: `${last?.status} ${seen}`,
    };
  });
  const attachments = [...files, ...values];
  for (const file of new Set([...agent.instructions, ...instructions]))
    attachments.push({ ...(await readInclude(file, agent.workspace)), isInstruction: true });
  if (withTroubles) {
    const troubled = [...state.services.values()].filter((one) => one.incident && one.id !== id && isOurs(config, one));
    const troubles = troubled.map((one) => ({ ...one, heldBy: holdOn(snapshot, one)?.reason }));
    attachments.push(describeTroubles(troubles, config.zone));
  }
  return attachments.map((one) => ({ ...one, text: clean(config, one.text) }));
}

/** How the checks of a `context` stand, but for those whose news says by itself what is new. */
export function contextValues({ config, state }: StoreSnapshot, { context }: AgentUse): ContextValue[] {
  return context.flatMap((id) => {
    const check = config.checks.get(id);
    const { last, shared } = state.services.get(id)?.check ?? {};
    if (!check || !last || check.type.makesNews?.(check.keys)) return [];
    return { name: check.name, value: keepEnds(`${last.status}: ${shared?.value ?? last.message}`, OLD_VALUE_KEPT) };
  });
}

export function oldValue({ name, value }: ContextValue): Attachment {
  return { title: `The value of the check "${name}" before it changed`, text: value };
}

/** The agent is told of a file that cannot be read, so that it can say what it had to do without. */
async function readInclude(file: string, workspace: string): Promise<Attachment> {
  const text = await readText(resolvePath(file, workspace), LIMITS.include).catch(
    (error) => `(it cannot be read: ${describeFileError(error)})`,
  );
  return { title: `The file ${file}`, text: text.trim(), gist: text };
}
