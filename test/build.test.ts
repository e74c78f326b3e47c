import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { ROOT } from "./support/home.ts";

const libraries = readdirSync(`${ROOT}/src/system/libraries`).map((file) => file.replace(/\.ts$/, ""));

test.each(libraries)("the bundle of %s loads, with all that its source exports", async (name) => {
  const bundled = createRequire(ROOT)(`./dist/libraries/${name}.cjs`);
  const source = await import(`../src/system/libraries/${name}.ts`);
  expect(
    Object.keys(bundled)
      .filter((key) => bundled[key] !== undefined)
      .sort(),
  ).toEqual(Object.keys(source).sort());
});
