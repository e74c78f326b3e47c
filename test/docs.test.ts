import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { CHANNEL_TYPES } from "../src/channels/index.ts";
import { CHECK_TYPES } from "../src/checks/index.ts";
import { loadCommands } from "../src/commands/index.ts";
import * as tables from "../src/config/keys.ts";
import { parseConfig } from "../src/config/parse.ts";
import { ROOT } from "./support/home.ts";

const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const examples = pages.flatMap((page) =>
  [...textOf(page).matchAll(/^ *```toml\n(.*?)^ *```/gms)].map(([, toml], index) => [page, index + 1, toml]),
);

test.each(examples)("%s: TOML example %i is a valid config", (page, _, text) => {
  expect(() => parseConfig(page, [{ path: "/example.toml", text }], {})).not.toThrow();
});

test.each(pages)("%s links only to files that exist", (page) => {
  const targets = [...textOf(page).matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});

test("every type, key, command and flag is in the manual", async () => {
  const words = new Set(
    pages
      .map(textOf)
      .join()
      .split(/[^\w-]+/),
  );
  const types = [...CHECK_TYPES, ...CHANNEL_TYPES].flatMap(({ type, keys }) => [type, ...Object.keys(keys)]);
  const commands = (await loadCommands()).flatMap(({ name, flags = {} }) => [
    name,
    ...Object.values(flags).map(({ usage }) => usage.split(" ")[0]),
  ]);
  expect(
    [...types, ...Object.values(tables).flatMap(Object.keys), ...commands].filter((word) => !words.has(word)),
  ).toEqual([]);
});
