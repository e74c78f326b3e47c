/** The tools that MCP has beyond the methods of the RPC. */
import { emptyConfig, loadConfig, type Paths } from "../config/load.ts";
import { type Muting, mute, unmute } from "../engine/manage/mute.ts";
import { classifyRecords } from "../engine/report/classify-records.ts";
import { explainer } from "../engine/report/explain.ts";
import { listNotifications } from "../engine/report/notifications.ts";
import { readHistory, readStatus } from "../engine/report/status.ts";
import { checkTrier, outcomeJson } from "../engine/run/try-check.ts";
import { takeSnapshot } from "../engine/store-access/snapshot.ts";
import { explanationJson } from "../output/explanation-json.ts";
import { notificationsJson } from "../output/notifications.ts";
import { overviewJson, statusJson } from "../output/status-json.ts";
import { flag, optional, period, text } from "../schema/fields.ts";
import { findFolder } from "../store/folder.ts";
import { describeFaults } from "../text/faults.ts";
import type { Table } from "../text/json.ts";
import { formatUtc } from "../time/zone.ts";
import { defineMethod, type Method, type Tool } from "./method.ts";
import { wholeNumber } from "./task-params.ts";

export const REPORT_METHODS: readonly Method[] = [
  defineMethod({
    name: "status",
    description:
      "Report how every check and job stands: ok, degraded, failed, stale or never seen. Use it first, to learn " +
      "whether anything is wrong. It reads the stored records and runs no check. Changes nothing.",
    params: { heartbeat_dir: optional(text("Another folder of records than the server's own.")) },
    call({ heartbeat_dir }, paths) {
      const dir = heartbeat_dir === undefined ? paths.dir : findFolder(heartbeat_dir);
      if (dir !== paths.dir) return foreignStatus({ dir }, paths);
      const { snapshot, overview, warning } = readStatus(paths);
      return { ...overviewJson(overview, readHistory(snapshot)), warning: warning && describeFaults(warning) };
    },
  }),
  defineMethod({
    name: "explain",
    description:
      "Say when a check or job ran, when it runs next, what was sent to each channel, and why a notice is held. Use " +
      "it when asked why an alert did or did not come. Changes nothing.",
    params: { name: text("The name or id of a check or job.") },
    call({ name }, paths) {
      const explanation = explainer(paths)(name);
      return { ...explanationJson(explanation), warning: explanation.warning && describeFaults(explanation.warning) };
    },
  }),
  defineMethod({
    name: "notifications",
    description:
      "List the alerts, recoveries and news so far, sent or not, oldest first. Use it to catch up on what has " +
      "happened. Changes nothing, and marks nothing as read.",
    params: {
      unread: optional(flag('Only what is new since the user last ran "heartbeat notifications --unread".')),
      limit: optional(wholeNumber("At most this many.", 1), 50),
    },
    call: (query, paths) => notificationsJson(listNotifications(paths, query)),
  }),
];

/** What the config expects is not to be found in another folder. Its secrets stay hidden all the same. */
function foreignStatus(foreign: Paths, own: Paths): Table {
  const snapshot = takeSnapshot(foreign, { ...emptyConfig(""), redact: loadConfig(own).config.redact });
  const rows = classifyRecords(snapshot);
  return {
    ...statusJson(rows, snapshot.now),
    warning: rows.length === 0 ? `${foreign.dir} holds no records` : undefined,
  };
}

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
    call: async ({ task_id }, paths) => outcomeJson(await checkTrier(paths, true)(task_id), true),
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
