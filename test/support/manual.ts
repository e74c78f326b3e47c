/** Reads the manual: its pages, their sections and their examples. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./home.ts";

const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");

export const fencesOf = (text: string) => [...text.matchAll(FENCE)].map(([, , language, code]) => ({ language, code }));

/** The text with its fences blanked, so that everything else keeps its place. */
export const proseOf = (text: string) => text.replace(FENCE, (fence) => " ".repeat(fence.length));

export const examplesIn = (language: string) =>
  PAGES.flatMap((page) =>
    fencesOf(textOf(page))
      .filter((fence) => fence.language === language)
      .map(({ code }, index) => ({ page, number: index + 1, code })),
  );

/** The text under each heading, with its subsections, by the anchor that GitHub gives the heading. */
export function sectionsOf(text: string): Map<string, string> {
  const headings = [...proseOf(text).matchAll(/^(#+) (.+)$/gm)];
  const sections = new Map();
  for (const { 1: level, 2: title, index } of headings) {
    const stem = title
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-");
    let anchor = stem;
    for (let count = 1; sections.has(anchor); count++) anchor = `${stem}-${count}`;
    const next = headings.find((other) => other.index > index && other[1].length <= level.length);
    sections.set(anchor, text.slice(index, next?.index));
  }
  return sections;
}
