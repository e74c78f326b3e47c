import { expect, test } from "vitest";
import { MINUTE } from "../../src/time/duration.ts";
import { scratchHome } from "../support/home.ts";

const START = Date.parse("2031-04-05T09:00:00Z");
const minute = (count) => ({ at: START + count * MINUTE, env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" } });

/** The check runs the script `probe`. */
function watched(keys = "") {
  const home = scratchHome(
    `[settings]\ntick = "1m"\n[[checks]]\nname = "web"\ntype = "shell-command"\ncommand = "sh probe"\nevery = "1m"\n${keys}`,
  );
  const run = (code, when) => {
    home.write("probe", `echo said ${code}; exit ${code}`);
    return home.cli(["run"], when);
  };
  return { home, run };
}

async function everyView(home, when) {
  const text = async (...args) => (await home.cli(args, when)).stdout;
  const metrics = await text("status", "web", "--format", "prometheus");
  return {
    screen: /web +(\w+)/.exec(await text("status", "web"))[1],
    json: (await home.json(["status", "web"], when)).services[0].health,
    metrics: /service_health\{service="web",state="(\w+)"\} 1/.exec(metrics)[1],
    page: /<h3>web<\/h3><span class="state (\w+)"/.exec(await text("status", "web", "--format", "html"))[1],
    explain: (await home.json(["explain", "web"], when)).health,
    list: /web .* every 1 min +(\w+)/.exec(await text("list"))[1],
    task: /"health": ?"(\w+)"/.exec(await text("get", "web", "--json"))[1],
  };
}

async function expectEverywhere(home, when, health) {
  const views = await everyView(home, when);
  expect(views).toEqual(Object.fromEntries(Object.keys(views).map((view) => [view, health])));
}

test("a failure short of fail_after opens no incident, but its owner is never shown ok", async () => {
  const { home, run } = watched("fail_after = 2");
  await run(1, minute(0));
  const byIncident = { json: "ok", metrics: "ok", page: "ok", explain: "ok", task: "ok" };
  expect(await everyView(home, minute(0))).toEqual({ ...byIncident, screen: "failed", list: "failed" });
  expect(await home.cli(["status", "web"], minute(0))).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/said 1\n {4}no incident yet/),
  });
  expect((await home.json(["status", "web"], minute(0))).services[0].classification).toBe("failed");
  expect((await home.cli(["explain", "web"], minute(0))).stdout).toMatch(/^web has failed: .*\(no incident yet\)/);
});

test("an incident that waits for recover_after has failed in every view, and in the exit codes", async () => {
  const { home, run } = watched("recover_after = 2");
  await run(1, minute(0));
  await run(0, minute(1));
  await expectEverywhere(home, minute(1), "failed");
  const { code, stdout } = await home.cli(["status"], minute(1));
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/DETAIL\n✗ web .*since 09:00.*\n.*said 1\n +last result ok/),
  ]);
  expect((await home.cli(["status", "--format", "nagios"], minute(1))).code).toBe(2);
});

test("maintenance is that in every view", async () => {
  const { home, run } = watched('maintenance = "08:00-10:00"');
  await run(1, minute(0));
  await expectEverywhere(home, minute(0), "maintenance");
});

test("a job that has reported its recovery is ok before the next run", async () => {
  const home = scratchHome('[settings]\ntick = "1m"');
  await home.cli(["beat", "backup", "--status", "failed"], minute(0));
  await home.cli(["run"], minute(0));
  await home.cli(["beat", "backup"], minute(1));
  expect(await home.cli(["status", "backup"], minute(1))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/backup +ok/),
  });
});

test("an outage is never rounded up, in any view", async () => {
  const { home, run } = watched();
  const end = { ...minute(3), at: START + 3 * MINUTE - 300 };
  await run(1, minute(0));
  await run(0, end);
  const text = async (...args) => (await home.cli(args, end)).stdout;
  expect(await text("report", "web")).toMatch(/ 2 min 59 s +2 min 59 s/);
  expect((await home.json(["report", "web"], end)).services[0].downtime_seconds).toBe(179);
  expect(await text("log")).toContain("after 2 min 59 s");
  expect(await text("status", "--format", "html")).toContain("failed for 2 min<");
  expect(await text("log", "--since", "0m")).toMatch(/^Nothing happened|recovered/m);
});
