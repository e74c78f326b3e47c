import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchFolder } from "./support/home.ts";

test.each([
  ["src/store/a.ts", 'export { tick } from "../engine/tick.ts";', /never up/],
  ["src/checks/mail/a.ts", 'export { parseConfig } from "../../config/parse.ts";', /never up/],
  ["src/core/a.ts", 'export { readFileSync } from "node:fs";', /does no I\/O/],
  ["src/core/a.ts", "export const at = Date.now();", /Take the time as an argument/],
])("the linter refuses in %s: %s", (file, code, why) => {
  const project = scratchFolder();
  for (const name of ["biome.json", "one-clock.grit", ".gitignore"])
    copyFileSync(join(ROOT, name), join(project, name));
  mkdirSync(dirname(join(project, file)), { recursive: true });
  writeFileSync(join(project, file), `${code}\n`);
  const { status, stderr } = spawnSync(join(ROOT, "node_modules/.bin/biome"), ["lint", file], {
    cwd: project,
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(why)]);
});
