import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";

test("istota's heartbeat_check_interval is the tick, in seconds", async () => {
  const check = '[[checks]]\nname = "a"\ntype = "shell-command"\ncommand = "true"\nevery = "1m"';
  const validate = async (keys) => {
    const { stdout, stderr } = await scratchHome(`[settings]\n${keys}\n${check}`).cli(["validate"]);
    return stdout + stderr;
  };
  expect(await validate("heartbeat_check_interval = 300")).toContain("so it runs every 5 min");
  expect(await validate('heartbeat_check_interval = 300\ntick = "1m"')).toContain("cannot both be set");
});
