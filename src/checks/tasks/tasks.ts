/** Tasks and their deadlines, in Markdown, org-mode, TaskPaper or todo.txt. */

import { readMarkdown } from "../../text/markdown.ts";
import type { Zone } from "../../time/zone.ts";
import type { DueDate } from "./due-date.ts";
import { type BadMarker, type Markers, readLooseDates, readMarkers } from "./due-markers.ts";
import { withRowsAsTasks } from "./tables.ts";

export interface Todo {
  title: string;
  /** Where it begins, counted from 1. */
  line: number;
  closed: boolean;
  /** The earliest, if it has several. */
  deadline?: DueDate;
  badMarkers: (BadMarker & { line: number })[];
}

interface TodoLine extends Omit<Markers, "rest"> {
  number: number;
  kind: "heading" | "bullet" | "plain";
  indent: number;
  /** What stands between the brackets of its box. */
  box?: string;
  saysClosed: boolean;
  title: string;
}

/** A task that later lines may still add to: its first line, and the others. */
interface Ancestor {
  task: Todo;
  line: TodoLine;
  more: TodoLine[];
}

const START = /^(?<space>[\s>]*)(?:(?<heading>(?:#{1,6}|\*{2,})\s+)|(?<bullet>(?:[-*+•]|\d+[.)])(?:\s+|(?=\[))))?/;
const BOX = /^\[([^\]]?)\](?!\()\s*/u;
const TICKED = /^[xX✓✔✅-]$/u;
/** Org-mode and Logseq have a word for a box, and a line of times below the task. */
const KEYWORD = /^(?:(?:TODO|NEXT|DOING|WAITING|LATER|NOW)|(?<closed>DONE|CANCELL?ED))\s+(?:\[#\w\]\s*)?/;
const OTHER_TIMES = /SCHEDULED: <[^<>]*>|(?<closed>CLOSED: \[[^[\]]*\])/g;
const ORG_TAGS = /\s:[\w@:]+:\s*$/;
const STRUCK = /~~.+?~~/g;
const WORD_FOLLOWS = /^[ ,;]*(?!due\b|deadline\b)\p{L}/iu;
const CLOSED_TAG =
  /(?<![\p{L}\p{N}])@(?:done|cancell?ed)(?![\w.-]?\w)(?:\([^()]*\))?|✅\ufe0f?(?:\s*\d{4}-\d\d-\d\d)?/giu;
const DONE_HEADING =
  /^[^\p{L}]*(?:recently )?(?:done|completed|finished|closed|archived?|cancell?ed)(?: (?:tasks|items|today|(?:this|last) \w+))?[^\p{L}]*$/iu;
/** An underline, a rule or a line in bold also begins a section. */
const SECTION = /^(?:(?<hashes>#{1,6})\s|(?<rule>[-=]){3,}\s*$|\*\*[^*]+\*\*:?\s*$)/;
/** A line in bold is the weakest heading: any other line of plain text ends its section. */
const BOLD = 7;

/** Every line of prose is a task, or part of one. A task comes once its last line is read: after its subtasks. */
export function* readTasks(text: string, zone: Zone): Generator<Todo> {
  const ancestors: Ancestor[] = [];
  const isInDoneSection = doneSections();
  for (const { number, text: written } of withRowsAsTasks(readMarkdown(text))) {
    if (written.trim() === "") continue;
    const line = readLine(written, number, zone);
    const isDone = isInDoneSection(written, line);
    const depth = ancestors.findLastIndex((ancestor) => liesUnder(line, ancestor.line)) + 1;
    for (const ended of ancestors.splice(depth)) yield finish(ended, zone);

    const parent = ancestors.at(-1);
    if (parent && continues(line, parent.line)) {
      // "✅ tests pass" is a note on a task, where "@done" alone is its end.
      if (line.saysClosed && line.title !== "") continue;
      parent.task.closed ||= line.saysClosed && parent.line.box === undefined;
      parent.more.push(line);
      addMarkers(parent.task, line);
      continue;
    }
    const isUnderClosed = parent && parent.line.kind !== "heading" ? parent.task.closed : isDone;
    const inheritsClosed = line.box === undefined && isUnderClosed;
    const task = { title: line.title, line: number, closed: line.saysClosed || inheritsClosed, badMarkers: [] };
    addMarkers(task, line);
    ancestors.push({ task, line, more: [] });
  }
  for (const ended of ancestors) yield finish(ended, zone);
}

function finish({ task, line: first, more }: Ancestor, zone: Zone): Todo {
  if (task.closed || task.deadline || task.badMarkers.length > 0) return task;
  if (first.kind === "heading" && first.box === undefined) return task;
  for (const line of [first, ...more]) {
    const found = readLooseDates(line.title, first.box !== undefined, zone);
    if (!found) continue;
    if (found.dates.length > 0) task.badMarkers = [];
    addMarkers(task, { ...line, ...found });
    if (line === first) task.title = tidy(found.rest);
    if (task.deadline) break;
  }
  return task;
}

function readLine(written: string, number: number, zone: Zone): TodoLine {
  const start = START.exec(written);
  const { space = "", heading, bullet } = start?.groups ?? {};
  const kind = heading ? "heading" : bullet ? "bullet" : "plain";
  const boxed = written.slice(start?.[0].length);
  const keyword = kind === "plain" ? null : KEYWORD.exec(boxed);
  const [brackets = "", box] = keyword ? [keyword[0], keyword.groups?.closed ? "x" : " "] : (BOX.exec(boxed) ?? []);
  const body = (keyword ? boxed.replace(ORG_TAGS, "") : boxed).slice(brackets.length);
  const text = body.replace(OTHER_TIMES, (_, closed) => (closed ? "@done" : ""));

  const unstruck = text.replace(STRUCK, "");
  // A tick is a part of the title if it stands between two words, or beside an open box.
  const untagged = unstruck.replace(CLOSED_TAG, (tag, at: number) => {
    const isAmidWords = at > 0 && !/\d/.test(tag) && WORD_FOLLOWS.test(unstruck.slice(at + tag.length, at + 20));
    return tag.startsWith("✅") && (box === undefined ? isAmidWords : !TICKED.test(box)) ? tag : "";
  });
  const plain = readMarkers(untagged.trim(), zone);
  // A date that is struck out beside a new one is a change of plan, not the end of the task.
  const whole = text.startsWith("~~") && !tidy(plain.rest) ? readMarkers(text.replaceAll("~~", ""), zone) : plain;
  const isStruck = whole !== plain && tidy(whole.rest) !== "";
  const { dates, bad } = isStruck && plain.dates.length === 0 ? whole : plain;
  return {
    dates,
    // "Things that are due:" introduces a list.
    bad: bad.filter(({ marker }) => kind === "bullet" || !/due:[\s*_]*$/i.test(marker)),
    leads: plain.leads && !isStruck,
    number,
    kind,
    indent: space.replaceAll("\t", "    ").length,
    box,
    // Where there is a box, it alone decides.
    saysClosed: box === undefined ? untagged !== unstruck || isStruck || written.startsWith("x ") : TICKED.test(box),
    title: tidy(whole.rest),
  };
}

/** Without the gaps and the punctuation that a marker leaves behind. */
function tidy(title: string): string {
  const words = title.split(/\s+/).filter(Boolean);
  const hasContent = (word: string): boolean => /[^-–—,;:.|*_`]/.test(word);
  return words
    .slice(words.findIndex(hasContent), words.findLastIndex(hasContent) + 1)
    .join(" ")
    .replace(/[,;:]$/, "");
}

function liesUnder(line: TodoLine, above: TodoLine): boolean {
  if (line.kind === "heading") return false;
  if (above.kind === "heading" || line.indent > above.indent) return true;
  // A marker on a line of its own needs no indent; nor does a bullet below a line of plain text.
  return isMarkerAlone(line) && (line.kind === "plain" || above.kind === "plain");
}

/** Whether a line that lies under a task is a part of it, and no subtask. */
function continues(line: TodoLine, parent: TodoLine): boolean {
  if (line.box !== undefined) return false;
  if (isMarkerAlone(line)) return true;
  if (parent.kind === "heading") return false;
  return line.leads || (line.kind === "plain" && parent.kind === "bullet");
}

function isMarkerAlone(line: TodoLine): boolean {
  return line.leads && line.title === "" && line.box === undefined;
}

function addMarkers(task: Todo, { dates, bad, number }: TodoLine): void {
  for (const date of dates) if (!task.deadline || date.due < task.deadline.due) task.deadline = date;
  for (const marker of bad) task.badMarkers.push({ ...marker, line: number });
}

/** The parts of a task file that lie under a heading such as "## Done". */

/** Give it each line that is not blank, in order. It answers whether that line lies under a heading such as "## Done". */
function doneSections(): (written: string, line: TodoLine) => boolean {
  let doneLevel = 0;
  let above: TodoLine | undefined;
  const isText = ({ kind, indent }: TodoLine): boolean => kind === "plain" && indent === 0;
  return (written, line) => {
    const section = SECTION.exec(written)?.groups;
    if (doneLevel === BOLD && isText(line)) doneLevel = 0;
    if (section) {
      const { hashes, rule } = section;
      const underlined = rule && above?.number === line.number - 1 && isText(above) ? above : undefined;
      const level = hashes?.length ?? (rule ? (rule === "=" ? 1 : 2) : BOLD);
      if (!hashes || doneLevel === 0 || level <= doneLevel)
        doneLevel = DONE_HEADING.test((underlined ?? line).title) ? level : 0;
    }
    above = line;
    return doneLevel > 0;
  };
}
