import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { ROOT, scratchHome } from "../support/home.ts";
import { examplesIn } from "../support/manual.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const shipped = JSON.parse(read("config.schema.json"));
const validate = new Ajv({ strictTypes: false }).compile(shipped);

test("the shipped schema is up to date", async () => {
  const { stdout } = await scratchHome().cli(["schema"]);
  const advice = "run: npm run build:exe && dist/heartbeat schema > config.schema.json && npm run format";
  expect(shipped, advice).toEqual(JSON.parse(stdout));
});

test("it accepts every example in the docs", () => {
  const examples = examplesIn("toml");
  expect(examples.length).toBeGreaterThan(10);
  for (const { code } of examples) expect(validate(parse(code)) || validate.errors, code).toBe(true);
});

test.each([
  [true, '[[checks]]\nname = "a"\ntype = "tcp"\n[checks.config]\nhost = "h"\nport = "80"'],
  [true, '[agents.main]\nmodel = "m"'],
  [false, '[[checks]]\nname = "a"\ntype = "tcp"\nhost = "h"'],
  [false, '[[checks]]\nname = "a"\ntype = "tcp"\nhost = "h"\nport = 80\nurl = "http://h"'],
  [false, '[[checks]]\nname = "a"\ntype = "tpc"'],
  [false, '[[channels]]\ntype = "webhook"'],
  [false, '[settings]\nquiet_summary = "yes"'],
  [false, "[setings]"],
])("it says %s, as validate does, of %j", async (valid, toml) => {
  expect(validate(parse(toml))).toBe(valid);
  expect((await scratchHome(toml).json(["validate"])).valid).toBe(valid);
});
