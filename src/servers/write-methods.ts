/** The tools that MCP has beyond the methods of the RPC, with `--allow-write`. */
import { type Muting, mute, unmute } from "../engine/manage/mute.ts";
import { outcomeJson, tryCheck } from "../engine/run/try-check.ts";
import { optional, period, text } from "../schema/fields.ts";
import type { Table } from "../text/json.ts";
import { formatUtc } from "../time/zone.ts";
import { defineMethod, type Tool } from "./method.ts";

const task_id = text("The id or name of a check or job.");

export const WRITE_METHODS: readonly Tool[] = [
  defineMethod({
    name: "check",
    description:
      "Run one check now and give all that it saw. Use it to try a check that you have made, or to see whether a " +
      "fix has worked. It may run a shell command, but stores nothing, sends nothing and " +
      "calls no agent. To have the result count, wake the check.",
    writes: "adds",
    params: { task_id: text("The check's id or name.") },
    // A dry run, since a call to an agent from here would pass by its caps.
    call: async ({ task_id }, paths) => outcomeJson(await tryCheck(paths, task_id, true), true),
  }),
  defineMethod({
    name: "mute",
    description:
      "Hold the notices of one check or job for a while. Use it when asked for quiet, or before planned work. " +
      "Checks go on, and what still fails when the mute ends is sent then. It changes the state.",
    writes: "replaces",
    params: {
      task_id,
      for: period('How long, such as "2h".'),
      reason: optional(text("Shown by status and explain.")),
    },
    call: ({ task_id, ...request }, paths) => mutingJson(mute(paths, [task_id], request)),
  }),
  defineMethod({
    name: "unmute",
    description:
      "Lift the mute of one check or job. Use it when the work is over early. A mute of all services stays, and " +
      "muted_until then gives its end. It changes the state.",
    writes: "replaces",
    params: { task_id },
    call: ({ task_id }, paths) => mutingJson(unmute(paths, [task_id])),
  }),
];

function mutingJson({ names: [name], until }: Muting): Table {
  return { name, muted_until: formatUtc(until) };
}
