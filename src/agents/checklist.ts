/** An agent's checklist, cut into sections. */

import { readableLines } from "./checklist-lines.ts";
import { readBullet, readHeading } from "./heading.ts";
import { type BlockTask, readTaskBlock } from "./task-block.ts";
import type { SectionTiming } from "./timing.ts";

export interface Section {
  /** "" for what stands before the first heading. */
  heading: string;
  /** Tells it from a section with the same heading elsewhere. */
  key: string;
  text: string;
  /** Whether it asks for anything: headings, comments and empty bullets do not. */
  hasContent: boolean;
  /** From its own heading, and from those that it stands under. */
  timings: SectionTiming[];
  /** Whether it is an entry of a `tasks:` block. */
  isTask?: boolean;
  /** Whether it starts with a heading that is no time. */
  isUntimed?: boolean;
  /** Why the pace of a task is not followed. */
  doubt?: string;
}

const HEADING = /^ {0,3}(#{1,6})(?:\s+(.*))?$/;
const CHECKS_TABLE = /^\s*\[\[\s*checks\s*\]\]\s*(#|$)/;
/** A blank line, an empty bullet or box, or a rule. */
const SAYS_NOTHING = /^\s*(?:[-*+]|\d+[.)])?\s*(?:\[[ xX]?\])?$|^\s*[-*_]{3,}$/;
/** What OpenClaw's templates have outside comments. */
const TEMPLATE = /^(Keep this file empty (unless|\(or with)|- \[Heartbeat[ \w]*\]\(\/gateway\/[\w-]+\)$)/;

export function parseChecklist(markdown: string): Section[] {
  const sections: Section[] = [{ heading: "", key: "", text: "", hasContent: false, timings: [] }];
  const above: { level: number; heading: string; timing?: SectionTiming }[] = [];
  const lines: string[] = [];
  const endSection = (): void => {
    (sections.at(-1) as Section).text = lines.length > 0 ? `${lines.join("\n")}\n` : "";
    lines.length = 0;
  };
  // Only the texts are kept, since a file of 5 MB can have millions of lines.
  const texts = Array.from(readableLines(markdown), ({ text }) => text);
  let [index, resumeAt] = [-1, 0];
  /** The section that a timed bullet has interrupted. */
  let outer: Section | undefined;
  const resume = (around: Section): void =>
    void sections.push({ ...around, hasContent: false, isUntimed: false, doubt: undefined });
  for (const line of readableLines(markdown)) {
    if (++index < resumeAt) continue;
    if (outer && /^ ?\S/.test(line.text)) {
      endSection();
      resume(outer);
      outer = undefined;
    }
    const tasks = readTaskBlock(texts, index);
    if (tasks.length > 0) {
      const around = sections.at(-1) as Section;
      lines.push(line.text);
      endSection();
      for (const task of tasks) sections.push(sectionOf(task, around));
      resumeAt = tasks.reduce((end, task) => end + task.lines.length, index + 1);
      resume(around);
      continue;
    }
    // A config that is plain TOML under a Markdown name holds no checklist, and may hold secrets.
    if (line.kind === "prose" && CHECKS_TABLE.test(line.text)) return [];
    const [, marks, title = ""] = (line.kind === "prose" && HEADING.exec(line.text)) || [];
    // A "# " line is as often a comment as a title. It ends a timing only where it stands apart, after some content.
    const { hasContent, timings } = sections.at(-1) as Section;
    const endsTiming = timings.length > 0 && hasContent && lines.at(-1)?.trim() === "";
    if (marks && (marks.length > 1 || endsTiming)) {
      endSection();
      while ((above.at(-1)?.level ?? 0) >= marks.length) above.pop();
      const timing = marks.length > 1 ? readHeading(title) : undefined;
      above.push({ level: marks.length, heading: title.trim(), timing });
      outer = undefined;
      const key = above.map(({ heading }) => heading).join(" > ");
      sections.push({
        heading: title.trim(),
        key,
        text: "",
        hasContent: false,
        timings: above.flatMap(({ timing }) => timing ?? []),
        isUntimed: marks.length > 1 && !timing,
      });
    }
    const bullet = line.kind === "prose" ? readBullet(line.text) : undefined;
    if (bullet) {
      outer = sections.at(-1) as Section;
      endSection();
      const [key, timings] = [`${outer.key} > ${line.text}`, [...outer.timings, bullet.timing]];
      sections.push({ heading: bullet.label, key, text: "", hasContent: true, timings });
    }
    const section = sections.at(-1) as Section;
    lines.push(line.text);
    section.hasContent ||=
      !marks && line.kind !== "fence" && ![SAYS_NOTHING, TEMPLATE].some((form) => form.test(line.text.trim()));
  }
  endSection();
  return sections;
}

function sectionOf({ name, interval, lines }: BlockTask, around: Section): Section {
  return {
    heading: name,
    key: `${around.key} > tasks: ${name}`,
    text: `${lines.join("\n")}\n`,
    hasContent: true,
    timings: interval === undefined ? around.timings : [...around.timings, { slots: [], pace: interval }],
    isTask: true,
    doubt: interval === undefined ? 'has no "interval" such as 30m or 2h' : undefined,
  };
}
