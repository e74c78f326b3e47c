import { expect, test } from "vitest";
import { switchable } from "../support/configs.ts";
import { scheduledHome } from "../support/schedulers.ts";

const DIFFERS = "differs from what this heartbeat would install";

test("doctor tells of a line that an earlier release wrote, and install replaces it", async () => {
  const { cli, crontab, write, inHome } = scheduledHome(switchable("web"));
  await cli(["install", "--cron"]);
  const present = crontab();
  expect((await cli(["doctor"])).stdout).not.toContain(DIFFERS);

  // Release 1 set no variables before the command.
  const old = present.replace(/(\w+=\S* )+/, "");
  expect(old).not.toBe(present);
  write(inHome("crontab"), old);
  expect((await cli(["doctor"])).stdout).toContain(
    `cron (your crontab) ${DIFFERS}: run "heartbeat install --cron" again`,
  );
  await cli(["install"]);
  expect(crontab()).toBe(present);
});

test("a line that the user wrote may differ", async () => {
  const { cli, crontab, write, inHome } = scheduledHome(switchable("web"));
  await cli(["install", "--cron"]);
  write(inHome("crontab"), crontab().replace(/ #.*/, ""));
  const { stdout } = await cli(["doctor"]);
  expect(stdout).toContain("cron (your crontab) calls it");
  expect(stdout).not.toContain(DIFFERS);
});
