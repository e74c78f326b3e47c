import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";

const TICK = '[settings]\ntick = "10m"\n';
const check = (name, keys = "", command = "test ! -e down") =>
  `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "${command}"\n${keys}\n`;
const at = (time) => ({
  at: `${time.includes("T") ? time : `2031-04-07T${time}`}Z`,
  env: { HEARTBEAT_TEST_CLOCK_STOPPED: "1" },
});

function host(config?) {
  const home = scratchHome(config);
  /** Returns what the runs sent. */
  async function runs(times, ...args) {
    let sent = "";
    for (const time of times.split(" ")) {
      const { stdout, stderr } = await home.cli(["run", ...args], at(time));
      expect(stderr).not.toContain("--help");
      sent += stdout;
    }
    return sent;
  }
  const figures = async (name, time) =>
    (await home.json(["report", "--since", "2031-04-07 00:00"], at(time))).services.find(
      ({ service }) => service === name,
    );
  return { ...home, runs, figures };
}

test("downtime outlives an absence and a run in 2020, in the report and on the page", async () => {
  const settings = `${TICK}status_page = "page.html"\n${check("other", "", "true")}`;
  const { runs, write, read, figures } = host(settings + check("web"));
  await runs("09:00");
  const down = write("down", "");
  await runs("09:10 2020-01-01T00:00 09:20");
  rmSync(down);
  await runs("09:30");
  write("heartbeat.toml", settings);
  await runs("09:40");
  write("heartbeat.toml", settings + check("web"));
  await runs("09:50");
  expect(await figures("web", "09:50")).toMatchObject({ downtime_seconds: 1200, uptime: 0.5 });
  expect(read("page.html")).toContain("50.00%");
});

test("a renamed check keeps its incident, history, mute and restarts, and frees its old name", async () => {
  const keys = 'on_fail = "echo x >> restarts"\non_fail_limit = "1 in 1d"';
  const { runs, write, read, figures, cli, json } = host(TICK + check("web", keys));
  const down = write("down", "");
  expect(await runs("09:00")).toContain("web");
  write("heartbeat.toml", TICK + check("shop", keys));
  expect(await runs("09:10")).not.toMatch(/no longer watched|recovered/);
  await cli(["mute", "shop", "--for", "3h"], at("09:10"));

  write("heartbeat.toml", TICK + check("store", keys));
  expect(await runs("09:20", "store")).toBe("");
  write("heartbeat.toml", TICK + check("store", keys) + check("web", "", "true"));
  rmSync(down);
  expect(await runs("09:30")).toBe("");
  expect(read("restarts")).toBe("x\n");
  expect(await figures("store", "09:30")).toMatchObject({ incidents: 1, downtime_seconds: 1800 });
  expect(await figures("web", "09:40")).toMatchObject({ incidents: 0 });
  expect((await json(["runs", "web"], at("09:30"))).runs).toHaveLength(1);
  await cli(["unmute", "store"], at("09:30"));
  expect(await runs("09:40")).toMatch(/store recovered/);
});

test("a second config with the same names ends no incident of the first, and has its own", async () => {
  const { runs, write, json } = host(TICK + check("web", "", "false"));
  const second = write("second.toml", TICK + check("web"));
  expect(await runs("09:00")).toMatch(/web failed/);
  expect(
    (await runs("09:01", "--config", second)) + (await runs("09:10")) + (await runs("09:11", "--config", second)),
  ).toBe("");
  const classOf = async (...args) =>
    (await json(["status", ...args], at("09:11"))).services.find(({ service }) => service === "web").status;
  expect([await classOf(), await classOf("--config", second)]).toEqual(["failed", "ok"]);
  write("down", "");
  expect(await runs("09:21", "--config", second)).toMatch(/web failed/);
});

test("the same check in two folders has two services and two records, also after a move and a lost state", async () => {
  const { runs, write, dir, json } = host();
  const [a, b] = ["a", "b"].map((folder) => write(`${folder}/heartbeat.toml`, TICK + check("web")));
  write("a/down", "");
  expect(await runs("09:00", "--config", a)).toMatch(/web failed/);
  expect((await runs("09:01", "--config", b)) + (await runs("09:10", "--config", a))).toBe("");

  const moved = `${dirname(a)}-moved`;
  renameSync(dirname(a), moved);
  symlinkSync(moved, `${moved}-link`);
  for (const folder of [moved, `${moved}-link`, dirname(b)])
    expect(await runs("09:20", "--config", `${folder}/heartbeat.toml`)).toBe("");

  rmSync(`${dir}/.state/state.json`);
  await runs("09:30", "--config", b);
  const records = readdirSync(dir).filter((file) => file.startsWith("web"));
  expect(records.sort().map((file) => JSON.parse(readFileSync(`${dir}/${file}`, "utf8")).status)).toEqual([
    "failed",
    "ok",
  ]);
  await runs("09:30", "--config", `${moved}/heartbeat.toml`);
  const report = await json(["report", "--config", b, "--since", "2031-04-07 00:00"], at("09:30"));
  const webs = report.services.filter(({ service }) => service === "web");
  expect(webs).toMatchObject([{ incidents: 1, downtime_seconds: 1800 }, { incidents: 0 }]);
});

test("a config that was copied and then deleted leaves no incident open", async () => {
  const { runs, write, path, json } = host(TICK + check("web", "", "false"));
  const copy = write("copy.toml", TICK + check("web", "", "false"));
  await runs("09:00");
  await runs("09:10", "--config", copy);
  rmSync(path("heartbeat.toml"));
  expect(await runs("09:20", "--config", copy)).toBe("");
  expect(await runs("2031-04-08T09:10", "--config", copy)).toMatch(/web.*no longer watched/);
  expect(await runs("2031-04-08T09:20", "--config", copy)).toBe("");
  const { services } = await json(["status", "--config", copy], at("2031-04-08T09:20"));
  expect(services).toMatchObject([{ service: "web", status: "failed" }, { service: "heartbeat" }]);
});

test.each(["", "enabled = false"])("a renamed check keeps its history through a lost state: %s", async (keys) => {
  const { runs, write, dir, json } = host(TICK + check("web"));
  const down = write("down", "");
  await runs("09:00");
  rmSync(down);
  write("heartbeat.toml", TICK + check("shop"));
  await runs("09:10");
  write("heartbeat.toml", TICK + check("shop", keys));
  await runs("09:20");
  rmSync(`${dir}/.state/state.json`);
  write("heartbeat.toml", TICK + check("shop"));
  await runs("09:30");
  const { services } = await json(["report", "--since", "2031-04-07 00:00"], at("09:40"));
  expect(services.filter(({ service }) => service !== "heartbeat")).toMatchObject([
    { service: "shop", incidents: 1, downtime_seconds: 600 },
  ]);
  expect((await json(["runs", "shop"], at("09:40"))).runs).toHaveLength(keys ? 3 : 4);
});

test.each([
  ["an absence", true, 1],
  ["an absence", false, 2],
  ["a lost state", true, 1],
  ["a lost state", false, 2],
])("failures on both sides of %s, with no success between them: %s", async (cause, staysDown, incidents) => {
  const other = TICK + check("other", "", "true");
  const { runs, write, figures, dir, cli } = host(other + check("web"));
  const down = write("down", "");
  await runs("09:00 09:10");
  if (cause === "an absence") {
    write("heartbeat.toml", other);
    await runs("09:20");
    write("heartbeat.toml", other + check("web"));
  } else rmSync(`${dir}/.state/state.json`);
  // A command takes the check up before any run does.
  await cli(["wake", "web"], at("09:22"));
  if (!staysDown) rmSync(down);
  await runs("09:30");
  write("down", "");
  await runs("09:40");
  expect((await figures("web", "09:50")).incidents).toBe(incidents);
  rmSync(down);
  await runs("09:50");
  expect((await figures("web", "10:00")).incidents).toBe(incidents);
});

test("a second config does not end the incident of the first's being broken", async () => {
  const { runs, write } = host(TICK + check("web"));
  const second = write("second.toml", TICK + check("web"));
  await runs("09:00");
  write("heartbeat.toml", "[[checks");
  expect(await runs("09:10")).toMatch(/heartbeat failed/);
  expect(await runs("09:11", "--config", second)).toBe("");
  write("heartbeat.toml", TICK + check("web"));
  expect(await runs("09:20")).toMatch(/heartbeat recovered/);
});

test("with no tick, two long gaps are no downtime", async () => {
  const { runs, write, figures } = host(check("web"));
  write("down", "");
  await runs("09:00 2031-04-08T05:00 2031-04-09T01:00");
  expect((await figures("web", "2031-04-09T01:00")).downtime_seconds).toBe(600);
});

test("nor is time outside active hours, or in a dependency's maintenance", async () => {
  const { runs, write, figures } = host(
    TICK +
      check("shop", 'active_hours = "09:00-09:20"') +
      check("db", 'maintenance = "09:10-09:30"', "true") +
      check("api", 'depends_on = ["db"]'),
  );
  write("down", "");
  await runs("09:00 09:10 09:20 09:30 09:40");
  expect((await figures("shop", "09:40")).downtime_seconds).toBe(1200);
  expect((await figures("api", "09:40")).downtime_seconds).toBe(1200);
});

test("a run before there is a config is no outage", async () => {
  const { runs, write, figures, cli } = host();
  expect((await cli(["run"], at("09:00"))).code).toBe(2);
  write("heartbeat.toml", TICK + check("web"));
  expect(await runs("09:10 09:20")).toBe("");
  expect(await figures("heartbeat", "09:20")).toMatchObject({ incidents: 0, downtime_seconds: 0 });
});
