import { expect, test } from "vitest";
import { minute, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

test("explain, notifications and simulate give the same reason", async () => {
  const hook = await receiver();
  const home = scratchHome(`${switchable("web")}\nchannels = []\n${hook.toml()}`);
  home.write("web.down", "");
  await home.cli(["run"], minute(0));
  for (const command of [["explain", "web"], ["notifications"], ["simulate", "--fail", "web@12:00+20m"]])
    expect((await home.cli(command, minute(1))).stdout).toMatch(/it\s+is\s+not\s+routed\s+there/);
  expect((await home.json(["explain", "web"], minute(1))).channels).toMatchObject([{ excluded: "not routed" }]);
});
