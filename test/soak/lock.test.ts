import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { takeLock } from "../../src/store/lock.ts";
import { ROOT, scratchFolder } from "../support/home.ts";
import { dice, IS_LONG } from "../support/seeded.ts";

const [AT_ONCE, KILLS] = IS_LONG ? [16, 1000] : [8, 32];

test("processes that are killed at random never hold the lock two at once", { timeout: 900_000 }, async () => {
  const dir = scratchFolder();
  const [contender, lock] = [join(dir, "contender.cjs"), join(dir, ".state/lock")];
  const entryPoints = [join(ROOT, "test/soak/lock-contender.ts")];
  await build({ entryPoints, outfile: contender, bundle: true, platform: "node" });
  const roll = dice(1);
  const counts = { kills: 0, "of the holder": 0 };
  let turns = "";

  const contend = async () => {
    const child = spawn(process.execPath, [contender, dir], { env: {}, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void child.kill());
    child.stdout.on("data", (marks) => (turns += marks));
    const closed = once(child, "close");
    await Promise.race([once(child.stdout, "data"), closed]);
    await sleep(roll.fraction() * 300);
    // Left to chance, one kill in so many would find the holder, and only a dead holder makes the others race.
    const holds = () => readdirSync(lock).some((name) => name.includes(`.${child.pid}.`));
    if (roll.chance(0.5)) while (child.exitCode === null && !holds()) await sleep(1);
    if (holds()) counts["of the holder"]++;
    child.kill("SIGKILL");
    expect(await closed).toEqual([null, "SIGKILL"]);
  };
  const keepContending = async () => {
    while (counts.kills < KILLS) {
      counts.kills++;
      await contend();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, keepContending));

  console.log(JSON.stringify({ ...counts, turns: turns.length }));
  expect(turns.replaceAll(".", "")).toBe("");
  expect(counts["of the holder"]).toBeGreaterThan(0);
  takeLock(dir)();
  expect(readdirSync(lock)).toEqual(["free"]);
});
