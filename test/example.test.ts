import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, scratchFolder, scratchHome } from "./support/home.ts";

/** Runs a copy of the example, whose config `edit` has changed. */
function start(edit = (toml) => toml) {
  const [{ home, env }, copy, temporary] = [scratchHome(), scratchFolder(), scratchFolder()];
  const example = join(copy, "fixtures/example");
  cpSync(join(ROOT, "fixtures/example"), example, { recursive: true });
  symlinkSync(join(ROOT, "dist"), join(copy, "dist"));
  writeFileSync(join(example, "heartbeat.toml"), edit(readFileSync(join(example, "heartbeat.toml"), "utf8")));
  const options = { env: { ...env, TMPDIR: temporary }, encoding: "utf8" };
  const result = spawnSync(process.execPath, [join(example, "start.mjs")], options);
  return { ...result, leftOver: [...readdirSync(temporary), ...readdirSync(home).filter((name) => name !== "bin")] };
}

test("the example runs, reports and leaves nothing behind", () => {
  const { status, stdout, stderr, leftOver } = start();
  expect({ status, stderr, leftOver }).toEqual({ status: 0, stderr: "", leftOver: [] });
  expect(stdout).toContain("Ran 3 checks");
  for (const name of ["backup", "node-version", "heartbeat"]) expect(stdout).toMatch(new RegExp(`${name}\\W+ok`));
});

test("a full disk is reported, and the example has still worked", () => {
  const { status, stdout } = start((toml) => toml.replace(/_percent = \d+/g, "_percent = 0"));
  expect(stdout).toMatch(/root-disk\W+failed/);
  expect(status).toBe(0);
});

test("a run that fails makes the example fail", () => {
  expect(start((toml) => `${toml}\nnonsense`).status).toBe(1);
});
