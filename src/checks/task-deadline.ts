import type { Item, Result } from "../core/model/result.ts";
import { choice, number, optional, text } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { pacer } from "../system/pace.ts";
import { LIMITS } from "../text/limits.ts";
import { listSome, NOT_UTF8, plural, UNREADABLE } from "../text/text.ts";
import { HOUR, SECOND } from "../time/duration.ts";
import { formatLocal, formatUtc } from "../time/zone.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { readAs } from "./files.ts";
import type { DueDate } from "./tasks/due-date.ts";
import type { Todo } from "./tasks/tasks.ts";
import { worstOf } from "./verdicts.ts";

type Deadline = DueDate & Pick<Todo, "title" | "line">;

export const taskDeadline = defineCheck({
  type: "task-deadline",
  summary: "No open task in a file is overdue or due soon",
  pool: "local",
  timeout: 30 * SECOND,
  keys: {
    source: optional(choice(["file"], "Where the tasks are kept."), "file"),
    path: optional(text("The task file: Markdown, org-mode, TaskPaper, todo.txt, CSV or TSV."), "TASKS.md"),
    warn_hours_before: optional(number("A task that is due within this many hours is degraded."), 24),
  },

  async probe({ path, warn_hours_before }, context) {
    const file = resolvePath(path, context.workspace);
    const content = await readAs(file, LIMITS.taskFile, async (text) => {
      if (text.includes("\0")) throw new Error("it is not a text file");
      return (await import("./tasks/tables.ts")).withSpreadsheetAsList(text, file);
    });
    if (content === undefined) return { status: "degraded", message: `no task file found at ${file}` };
    if (content === "") return { status: "degraded", message: `${file} is empty, as after a failed sync or save` };

    const { readTasks } = await import("./tasks/tasks.ts");
    const pace = pacer(context.signal);
    const open: Todo[] = [];
    for (const task of readTasks(content, context.zone)) {
      if (!task.closed && (task.deadline || task.badMarkers.length > 0)) open.push(task);
      await pace();
    }
    return judge(open, path, context.now + warn_hours_before * HOUR, context);
  },
});

function judge(tasks: Todo[], path: string, horizon: number, { now, zone, excerpt }: ProbeContext): Result {
  const deadlines = tasks
    .flatMap(({ title, line, deadline }) => (deadline ? [{ title, line, ...deadline }] : []))
    .sort((a, b) => a.due - b.due || a.line - b.line);
  const overdue = deadlines.filter(({ due }) => due < now);
  const soon = deadlines.filter(({ due }) => due >= now && due <= horizon);
  const unreadable = tasks
    .flatMap((task) => task.badMarkers)
    .sort((a, b) => a.line - b.line)
    .map(({ line, marker, fault }) => ({ line, marker, problem: `"${excerpt(marker, 50)}" ${fault}` }));

  const describe = ({ title, line, due, timed }: Deadline): string => {
    const name = title ? `"${excerpt(title, 80)}"` : `line ${line}`;
    return `${name} (due ${formatLocal(due, zone).slice(0, timed ? undefined : 10)})`;
  };
  const [late, near] = [overdue.map(describe), soon.map(describe)];
  const locate = ({ line, problem }: { line: number; problem: string }): string => `${path} line ${line}: ${problem}`;
  const faults = unreadable.map(locate);
  const garbled = tasks.find(({ title, badMarkers }) =>
    [title, ...badMarkers.map(({ marker }) => marker)].some((words) => words.includes(UNREADABLE)),
  );
  const encoding = garbled && `${path} line ${garbled.line} ${NOT_UTF8}`;
  const findings = [
    late.length > 0 && `${plural(late.length, "task")} overdue: ${listSome(late)}`,
    near.length > 0 && `${plural(near.length, "task")} due soon: ${listSome(near)}`,
    faults.length > 0 && `${plural(faults.length, "deadline")} not understood: ${listSome(faults, 3)}`,
    encoding,
  ].filter(Boolean);

  // Lines move as the file is edited, so they are no part of a key.
  const itemOf = (task: Deadline): Item => {
    const [status, state] = task.due < now ? (["failed", "overdue"] as const) : (["degraded", "due soon"] as const);
    return { key: `${task.due} ${task.title}`, status, message: `${describe(task)} is ${state}` };
  };
  const items = [...overdue, ...soon].map(itemOf);
  for (const one of unreadable) items.push({ key: one.marker, status: "degraded", message: locate(one) });
  if (encoding) items.push({ key: "encoding", status: "degraded", message: encoding });

  const row = ({ title, line, due }: Deadline): object => ({ title, line, due: formatUtc(due) });
  const [next] = deadlines;
  const calm = next && `${plural(deadlines.length, "open deadline")}; next is ${describe(next)}`;
  return {
    status: worstOf(items),
    message: findings.join("; ") || calm || `no open deadlines in ${path}`,
    items,
    value: [...late.map((task) => `overdue: ${task}`), ...near.map((task) => `due soon: ${task}`)].join("\n"),
    details: {
      overdue: overdue.map(row),
      due_soon: soon.map(row),
      unreadable: unreadable.map(({ line, problem }) => ({ line, problem })),
    },
  };
}
