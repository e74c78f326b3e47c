// BusyBox's crond and crontab, in namespaces of their own.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PRIVATE_CRON } from "../support/crontab.ts";
import { LAUNCHER, scratchFolder } from "../support/home.ts";
import { namespace } from "../support/namespace.ts";
import { eventually } from "../support/servers.ts";

test("a slow check costs no tick, and a path may hold %", { timeout: 200_000 }, async () => {
  const home = scratchFolder();
  const [bin, odd] = [join(home, "bin"), join(home, "100% it's")];
  for (const folder of [bin, odd]) mkdirSync(folder);
  symlinkSync("/bin/busybox", join(bin, "crontab"));
  const check = (name, command) =>
    `[[checks]]\nname = "${name}"\ntype = "shell-command"\ntimeout = "5m"\ncommand = "${command}"\n`;
  writeFileSync(join(odd, "c.toml"), check("slow", "sleep 200") + check("quick", `echo tick >> ${home}/ticks`));
  const sh = await namespace(PRIVATE_CRON, { HOME: home, PATH: `${bin}:/usr/bin:/bin` });
  const cli = (...args) =>
    sh(LAUNCHER[0], [...LAUNCHER.slice(1), "--config", join(odd, "c.toml"), "--dir", odd, ...args]);

  expect(await cli("install", "--cron")).toMatchObject({ code: 0 });
  expect(await sh("busybox", ["crond", "-L", join(home, "log")])).toMatchObject({ code: 0 });
  await eventually(() => readFileSync(join(home, "ticks"), "utf8") === "tick\ntick\n", { seconds: 150 });

  const waiting = (await sh("crontab", ["-l"])).stdout.replace(" & #", " #");
  await sh("crontab", ["-"], { input: waiting });
  expect((await cli("doctor")).stdout).toContain("differs from what this heartbeat would install");
});
