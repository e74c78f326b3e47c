/** An agent's checklist, cut into sections. */
import { type MarkdownLine, readMarkdown } from "../text/markdown.ts";
import { parseDuration } from "../time/duration.ts";
import { ifReadable, readBullet, readHeading } from "./time-phrase.ts";
import type { Section, SectionTiming } from "./timing.ts";

const HEADING = /^ {0,3}(#{1,6})(?:\s+(.*))?$/;
const CHECKS_TABLE = /^\s*\[\[\s*checks\s*\]\]\s*(#|$)/;
/** A blank line, an empty bullet or box, a rule, or the start of a `tasks:` block. */
const SAYS_NOTHING = /^\s*(?:[-*+]|\d+[.)])?\s*(?:\[[ xX]?\])?$|^\s*[-*_]{3,}$|^tasks:$/;
/** What OpenClaw's templates have outside comments. */
const TEMPLATE = /^(Keep this file empty (unless|\(or with)|- \[Heartbeat[ \w]*\]\(\/gateway\/[\w-]+\)$)/;
/** The first line of an entry in OpenClaw's `tasks:` block. */
const TASK = /^\s*- +(name|interval|prompt):/;
/** One that holds a `tasks:` block is part of the checklist. */
const FRONT_MATTER = /^---\n(?:(?!tasks:)[\w-]+:.*\n(?:[ \t].*\n){0,100}){1,100}---[ \t]*(?:\n|$)/;
const TOML_FENCE = /^[\s>]*(`{3,}|~{3,})\s*toml\b/i;
const BARE_FENCE = /^[\s>]*(`{3,}|~{3,})\s*$/;
const MARKDOWN_FENCE = /^[ \t]*(`{3,}|~{3,})[ \t]*(markdown|md)[ \t]*$/im;

export function parseChecklist(markdown: string): Section[] {
  const sections: Section[] = [];
  const begin = (section: Omit<Section, "text" | "hasContent">): Section =>
    sections[sections.push({ ...section, text: "", hasContent: false }) - 1] as Section;
  const above: { level: number; heading: string; timing?: SectionTiming }[] = [];
  /** The section of the last heading, which a timed bullet or a task may interrupt. */
  let around = begin({ kind: "text", heading: "", key: "", timings: [] });
  let [section, previous, taskIndent] = [around, "", 0];
  let isAfterBlank = false;

  for (const { text, kind } of readableLines(markdown)) {
    // A config that is plain TOML under a Markdown name holds no checklist, and may hold secrets.
    if (kind === "prose" && CHECKS_TABLE.test(text)) return [];
    const depth = text.search(/\S/);
    const isInTask = section.kind === "task";
    const isBelow = isInTask ? depth > taskIndent || /^\s+#|^\s*(interval|prompt):/.test(text) : depth > 1;
    const [, marks = "", title = ""] = (kind === "prose" && !(isInTask && isBelow) && HEADING.exec(text)) || [];
    const bullet = kind === "prose" ? readBullet(text) : undefined;
    // A "# " line is as often a comment as a title. It ends a timing only where it stands apart, after some content.
    const endsTiming = section.timings.length > 0 && section.hasContent && isAfterBlank;

    if (TASK.test(text) && (isInTask ? !isBelow : previous.trim() === "tasks:")) {
      taskIndent = depth;
      section = begin({ ...around, kind: "task" });
    } else if (marks.length > 1 || (marks && endsTiming)) {
      while ((above.at(-1)?.level ?? 0) >= marks.length) above.pop();
      const timing = marks.length > 1 ? readHeading(title) : undefined;
      above.push({ level: marks.length, heading: title.trim(), timing });
      section = around = begin({
        kind: marks.length > 1 && !timing ? "untimed heading" : "text",
        heading: title.trim(),
        key: above.map(({ heading }) => heading).join(" > "),
        timings: above.flatMap(({ timing }) => timing ?? []),
      });
    } else if (bullet) {
      const timings = [...around.timings, bullet.timing];
      section = begin({ kind: "bullet", heading: bullet.label, key: `${around.key} > ${text}`, timings });
    } else if (section !== around && depth >= 0 && !isBelow) section = around = begin({ ...around, kind: "text" });

    section.text += `${text}\n`;
    section.hasContent ||=
      !marks && kind !== "fence" && ![SAYS_NOTHING, TEMPLATE].some((form) => form.test(text.trim()));
    isAfterBlank = depth < 0;
    if (!isAfterBlank) previous = text;
  }
  for (const [index, task] of sections.filter(({ kind }) => kind === "task").entries()) nameTask(task, index);
  return sections;
}

/** Only its name and interval are read, since the agent gets a task's lines as they are. */
function nameTask(task: Section, index: number): void {
  const field = (key: string): string =>
    (new RegExp(`^[ \\t-]*${key}:(.*)`, "m").exec(task.text)?.[1] ?? "")
      .replace(/\s#.*/, "")
      .trim()
      .replace(/^(["'])(.*)\1$/, "$2");
  task.heading = field("name") || `task ${index + 1}`;
  task.key += ` > tasks: ${task.heading}`;
  // A bare number is minutes, as in OpenClaw.
  const pace = ifReadable(() => parseDuration(field("interval").replace(/^\d+$/, "$&m")));
  if (pace === undefined) task.lacksInterval = true;
  else task.timings = [...task.timings, { slots: [], pace }];
}

/** Without the config in it, and out of the `markdown` fence that some checklists sit in. */
function* readableLines(markdown: string): Generator<MarkdownLine> {
  // A TOML fence inside another fence is no config to us, but may hold a secret all the same.
  let inToml = false;
  for (const line of readMarkdown(unwrap(markdown.replace(FRONT_MATTER, "")))) {
    const wasInToml: boolean = inToml;
    inToml = wasInToml ? !BARE_FENCE.test(line.text) : TOML_FENCE.test(line.text);
    if (line.tag !== "toml" && !inToml && !wasInToml) yield line;
  }
}

/** Fences do not nest, so the wrapper's end is the mark that is left over once its start is gone. */
function unwrap(markdown: string): string {
  const opened = markdown.replace(MARKDOWN_FENCE, "");
  if (opened === markdown) return markdown;
  let leftOver: MarkdownLine | undefined;
  for (const line of readMarkdown(opened)) if (line.kind === "fence") leftOver = leftOver ? undefined : line;
  return leftOver?.tag === ""
    ? opened
        .split("\n")
        .with(leftOver.number - 1, "")
        .join("\n")
    : opened;
}
