/** The methods of the RPC, which MCP has as tools too. */
import * as v from "valibot";
import { CHECK_TYPES } from "../checks/index.ts";
import { ack } from "../engine/manage/ack.ts";
import { createCheck, deleteService, toggleChecks, updateCheck, wakeChecks } from "../engine/manage/checks.ts";
import { DEFAULT_RUNS, runsLister } from "../engine/report/runs.ts";
import { getCheck, listTasks, toChangedTask, toTask } from "../engine/report/tasks.ts";
import { ackChangeJson } from "../output/ack.ts";
import { described, flag, optional, period, text } from "../schema/fields.ts";
import { personName } from "../system/accounts.ts";
import { describeFaults } from "../text/faults.ts";
import { defineMethod, type Method } from "./method.ts";
import { changesToTask, keysOfNewTask, TASK_PARAMS, wholeNumber } from "./task-params.ts";

const task_id = text("The check's id or name.");
const ignored = optional(v.pipe(v.unknown(), v.description("Ignored, so that a whole task can be sent back.")));
const types = CHECK_TYPES.map(({ type, keys }) => `${type} (${Object.keys(keys).join(", ")})`).join("; ");

export const ALEPH_DEFAULTS =
  "By default every result goes to the agent main, which may cost money: for a plain check that alerts only on " +
  "failure, set agent_id and trigger_condition to null.";

export const TASK_METHODS: readonly Method[] = [
  defineMethod({
    name: "list",
    description:
      "List every check with its schedule, settings and latest result. Use it to learn what is being watched, or to " +
      "find a check's id. Changes nothing.",
    params: {},
    call(_, paths) {
      const { tasks, warning } = listTasks(paths);
      return { tasks, warning: warning && describeFaults(warning) };
    },
  }),
  defineMethod({
    name: "get",
    description:
      "Show one check: its keys, its file, when it runs next and its last error. Use it before changing a check. " +
      "Secrets are redacted. Changes nothing.",
    params: { task_id },
    call({ task_id }, paths) {
      const found = getCheck(paths, task_id);
      return { task: toTask(found), warning: found.warning && describeFaults(found.warning) };
    },
  }),
  defineMethod({
    name: "runs",
    description:
      "Show the latest runs of a check or job, oldest first, even a deleted one. Use it to see since when and how " +
      "often something has failed, or what an agent's calls cost. Changes nothing.",
    params: { task_id, limit: v.nullish(wholeNumber("At most this many.", 0), DEFAULT_RUNS) },
    call: ({ task_id, limit }, paths) => ({ task_id, runs: runsLister(paths)(task_id, limit).runs }),
  }),
  defineMethod({
    name: "create",
    description:
      "Add a check. Use it to start watching something. It writes a file in heartbeat.d/, and from the next run on " +
      "the check, which may be a shell command, runs unattended. It needs a name, an interval and `probe`. " +
      `${ALEPH_DEFAULTS} The types and their keys: ${types}.`,
    writes: "adds",
    params: { ...TASK_PARAMS, name: TASK_PARAMS.name.wrapped },
    call: (params, paths) => toChangedTask(createCheck(paths, keysOfNewTask(params))),
  }),
  defineMethod({
    name: "update",
    description:
      "Change or rename a check whose editable is true. Use it to alter its interval, type or options. It " +
      "rewrites the check's file; id and history stay. What is not given stays, but `probe` is replaced whole.",
    writes: "replaces",
    params: { task_id, ...TASK_PARAMS, id: ignored, source: ignored, editable: ignored, state: ignored },
    call: (params, paths) => toChangedTask(updateCheck(paths, params.task_id, (found) => changesToTask(params, found))),
  }),
  defineMethod({
    name: "delete",
    description:
      "Remove a check whose editable is true, or forget a job's record. Use it when something need never be " +
      "watched again; to pause a check, toggle it. It deletes the file and the record. The history stays.",
    writes: "replaces",
    params: { task_id },
    call({ task_id }, paths) {
      deleteService(paths, task_id);
      return { deleted: task_id };
    },
  }),
  defineMethod({
    name: "toggle",
    description:
      "Turn any check off or on. Use it to pause one. A check that is off does not run and raises no alert until " +
      "it is turned on again, and its open incident ends. It changes the state, and no config file.",
    writes: "replaces",
    params: { task_id, enabled: v.nullish(flag("Without it, the check is flipped.")) },
    call: ({ task_id, enabled }, paths) => ({
      task_id,
      enabled: toggleChecks(paths, [task_id], enabled ?? undefined)[0]?.enabled,
    }),
  }),
  defineMethod({
    name: "wake",
    description:
      "Have the next run take a check, whatever its schedule and trigger. Use it after a fix or a deploy. It only " +
      "queues the check, so read its runs later for the result. That run may call an agent and send notices.",
    writes: "adds",
    params: {
      task_id,
      reason: v.nullish(described(v.string("must be text"), "Kept in the history, and passed to the agent.")),
    },
    call: ({ task_id, reason }, paths) => ({
      triggered: task_id,
      status: "queued",
      reason: wakeChecks(paths, [task_id], reason ?? undefined).reason ?? null,
    }),
  }),
  defineMethod({
    name: "ack",
    description:
      "Acknowledge the open incident of a check or job. Use it when someone is working on the fault. It stops " +
      "reminders, escalation and on_fail until the incident ends or gets worse, or the time is over; the recovery is still sent. It " +
      "changes the state, and is an error where no incident is open.",
    writes: "adds",
    params: {
      task_id: text("The id or name of a check or job."),
      note: v.nullish(text("Shown by status and explain.")),
      by: v.nullish(text("Who takes it. Default: the user.")),
      for: v.nullish(period('How long it lasts, such as "2h". Default: 24 h for a failure.')),
      undo: v.nullish(flag("Lift the acknowledgement instead.")),
    },
    call({ task_id, note, by, for: length, undo }, paths) {
      const request = { note: note ?? undefined, by: by ?? personName(), for: length ?? undefined };
      const [change] = ack(paths, [task_id], { ...request, undo: undo === true }).map(ackChangeJson);
      return { task_id, ...change };
    },
  }),
];
