import fc from "fast-check";
import { expect, test } from "vitest";
import { parseChecklist } from "../../src/agents/checklist.ts";
import { judgeSections } from "../../src/agents/timing.ts";
import { forAll, inAnyCase, jumble, oneOf } from "../support/seeded.ts";
import { CLOCK_CHANGES, readClock } from "../support/wall-clock.ts";

const textOf = (markdown) =>
  parseChecklist(markdown)
    .map(({ text }) => text)
    .join("");
const hasContent = (lines) => parseChecklist(lines.join("\n")).some((section) => section.hasContent);
const filler = fc.array(
  oneOf("", " ", "# Note", "## Inbox", "###", "-", "* ", "1.", "- [ ]", "+ [x] ", "---", "<!-- a\nb -->", "```\n```"),
);
const task = oneOf("Check the mail", "- [ ] Post prüfen", "1. 检查邮件", "```sh\n# uptime\n```", "#urgent");

test("headings, empty bullets, comments and fence marks ask for nothing, and one task anywhere does", () => {
  forAll([filler, task, filler], (before, task, after) => {
    expect(hasContent([...before, ...after])).toBe(false);
    expect(hasContent([...before, task, ...after])).toBe(true);
  });
});

test("the config is taken out, and all else stays", () => {
  const config = fc
    .tuple(oneOf("", "  ", "> "), oneOf("```", "~~~", "````"), inAnyCase("toml"))
    .map(([lead, mark, tag]) => [mark + tag, 'token = "hush"', mark].map((line) => lead + line).join("\n"));
  forAll([fc.array(fc.oneof(task, config)), fc.boolean()], (blocks, isWrapped) => {
    const markdown = blocks.join("\n");
    const text = textOf(isWrapped ? `\`\`\`markdown\n${markdown}\n\`\`\`` : markdown);
    expect(text.trim()).toBe(blocks.filter((block) => !block.includes("hush")).join("\n"));
  });
});

test("sections part any text without losing a line", () => {
  forAll([jumble("\n", "\n## ", "\n### ", "\n# ", "every 5 min", "daily", "\n```\n", "a")], (markdown) => {
    expect(textOf(markdown)).toBe(`${markdown}\n`);
  });
});

/** The times at which the last section goes, when it is asked every half hour for three days. */
function sendings(markdown, { zone, at }) {
  const sections = parseChecklist(markdown);
  const [sentAt, times] = [new Map(), []];
  for (let now = at - 36 * 3_600_000; now < at + 36 * 3_600_000; now += 1_800_000) {
    const { section, due } = judgeSections(sections, sentAt, now, zone).at(-1);
    if (due) times.push(sentAt.set(section.key, now).get(section.key));
  }
  return times;
}
const change = oneOf(...CLOCK_CHANGES);
const everyCheckIn = (change) => sendings("## Inbox\n- a", change);
const headed = (words) =>
  fc
    .tuple(oneOf("## %", "### Inbox (%)", "## %:", "## **%** ##", "## %\n### Inbox"), inAnyCase(words))
    .map(([form, words]) => `${form.replace("%", words)}\n- a`);

test.each([
  ["morning", 5, 12],
  ["afternoon", 12, 17],
  ["evening", 17, 24],
  ["daily", 0, 24],
])("a section for %j goes at the first check-in from %i to %i of each local day", (words, from, to) => {
  const holds = (markdown, change) => {
    const firstByDay = new Map();
    for (const at of everyCheckIn(change).reverse()) {
      const { text, minutes } = readClock(at, change.zone);
      if (minutes >= from * 60 && minutes < to * 60) firstByDay.set(text.slice(0, 10), at);
    }
    expect(sendings(markdown, change)).toEqual([...firstByDay.values()].reverse());
  };
  forAll([headed(words), change], holds, 20);
});

test.each([
  ["every 3 hours", 6],
  ["every hour", 2],
  ["every 90 minutes", 3],
  ["every 2h", 4],
  ["every 15 min", 1],
])("a section for %j goes once in %i check-ins", (words, checkIns) => {
  const holds = (markdown, change) =>
    expect(sendings(markdown, change)).toEqual(everyCheckIn(change).filter((_, index) => index % checkIns === 0));
  forAll([headed(words), change], holds, 20);
});

test.each(["# Morning", "## Morningstar", "## Every mailbox", "## Morning\n## Inbox", "```sh\n## daily\n```"])(
  "what stands under %j always goes",
  (heading) => expect(sendings(`${heading}\n- a`, CLOCK_CHANGES[0])).toHaveLength(144),
);

test.each([
  ["## Morning\n- weather\n\n# Always\n- is it up?", [1, 0]],
  ["## Morning\n\n# a comment\n- weather", [1]],
  ["## Inbox (hourly)\n- mail\n## Daily backups (every run)\n- look", [1, 0]],
  ["---\ntitle: Checklist\ntags:\n  - a\n---\n# Nothing yet", []],
])("the limits on the sections of %j", (markdown, expected) => {
  const sections = parseChecklist(markdown).filter(({ hasContent }) => hasContent);
  expect(sections.map(({ timings }) => timings.length)).toEqual(expected);
});
