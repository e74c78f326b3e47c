import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PRIVATE_CRON, writeScripts } from "../support/crontab.ts";
import { BIN, scratchHome } from "../support/home.ts";
import { namespace } from "../support/namespace.ts";
import { eventually } from "../support/servers.ts";

const CRONTAB = String.raw`GREETING = "good morning"
* * * * * ./backup.sh 'two words' "it's" >/dev/null 2>&1
* * * * * echo "$GREETING" | tr a-z A-Z > out.shouted
* * * * * cat > out.stdin%first line%second \% line
* * * * * date -u -d @0 +\%Y-\%m > out.month # don't touch
* * * * * printf '\%s|' a\\b 'c\\d' e\'f > out.backslashes
SHELL=/bin/bash
@reboot echo {1..3} > out.boot
`;

async function underCron(prepare) {
  const scratch = scratchHome();
  writeScripts(scratch);
  const sh = await namespace(PRIVATE_CRON, { HOME: scratch.home, PATH: "/usr/bin:/bin:/usr/sbin:/sbin" });
  expect(await sh("crontab", ["-"], { input: CRONTAB })).toMatchObject({ code: 0 });
  await prepare(sh);
  expect(await sh("cron", [])).toMatchObject({ code: 0 });
  const files = () => {
    const names = readdirSync(scratch.home).filter((name) => /^(out\.|backups)/.test(name));
    return Object.fromEntries(names.map((name) => [name, readFileSync(`${scratch.home}/${name}`, "utf8")]));
  };
  return { ...scratch, files };
}

test("imported lines do under Debian's cron what they did before", { timeout: 120_000 }, async () => {
  const plain = await underCron(() => {});
  const wrapped = await underCron(async (sh) => {
    expect((await sh(BIN, ["import", "crontab", "--write"])).stdout).toMatch(/^Wrapped 6 jobs/);
  });
  const names = ["backup", "echo", "cat", "date", "printf", "echo-2"];
  const hasRun = () => names.every((name) => wrapped.record(name).status === "ok");
  await eventually(() => hasRun() && Object.values(plain.files()).filter(Boolean).length === 6, { seconds: 90 });
  const firstLines = ({ backups, ...rest }) => ({ ...rest, backups: backups.split("\n")[0] });
  expect(firstLines(wrapped.files())).toEqual(firstLines(plain.files()));
});
