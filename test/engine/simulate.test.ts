import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { readScenario } from "../../src/engine/simulate/scenario.ts";
import { simulate } from "../../src/engine/simulate/simulate.ts";
import { simulationJson } from "../../src/output/simulation.ts";
import { DAY } from "../../src/time/duration.ts";
import { shell, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";

const QUIET = 'quiet_hours = "22:00-07:00"';
const HOOK = '\n[[channels]]\nname = "hook"\ntype = "webhook"\nurl = "http://127.0.0.1:9/"\n';
const web = (keys = "", every = "5m") => shell("web", "true", `every = "${every}"\n${keys}`);
const backup = (keys) => `\n[[services]]\nname = "backup"\n${keys}\n`;

/** A day from 18:00. The text starts inside `[settings]`. */
async function rehearse(toml, flags) {
  const text = `[settings]\ntimezone = "UTC"\n${toml}`;
  const config = parseConfig("/heartbeat.toml", [{ path: "/heartbeat.toml", text }], {});
  const json = simulationJson(await simulate(config, readScenario(config, { from: "2031-04-05 18:00", ...flags }, 0)));
  const told = json.messages.flatMap(({ at, notices }) =>
    notices.map((one) => `${at.slice(11, 16)} ${one.kind} ${one.name}`),
  );
  return { ...json, told };
}

test("--ack stops an escalation, and says where it finds no incident", async () => {
  const toml = `${web()}${HOOK}after = "30m"\n`;
  const fail = ["web@19:00+45m", "web@22:00+45m"];
  const { told, acks, untold } = await rehearse(toml, { fail, ack: ["web@19:00", "web@21:00"] });
  expect(told).toEqual(["22:30 failing web", "22:45 recovered web"]);
  expect(acks.map(({ acknowledged }) => acknowledged)).toEqual([true, false]);
  expect(untold).toMatchObject([{ reason: expect.stringContaining("acknowledgement") }]);
});

test.each([
  ["web", /NAME@TIME/],
  ["web@noon", /must be a time/],
  ["wbe@19:00", /Did you mean "web"/],
  ["web@2031-05-01 12:00", /outside the simulated time/],
])("--ack %s is refused", async (ack, why) => {
  await expect(rehearse(web(), { ack: [ack] })).rejects.toThrow(why);
});

test.each([
  ["held by quiet hours until 07:00", `${QUIET}\nquiet_summary = false${web()}${HOOK}`, {}],
  ["waiting for the next run (the last try failed: simulated cut)", web() + HOOK, { cut: ["hook@02:00+2d"] }],
  ["did not reach fail_after = 30", web("fail_after = 30"), {}],
  ["in maintenance", web('maintenance = "02:00-04:00"'), {}],
  ["turned off", web("enabled = false"), {}],
  ["not due in that time", web("", "12h"), {}],
  ["its active hours", web('active_hours = "09:00-17:00"'), {}],
  [
    'its dependency "router"',
    web('depends_on = ["router"]') + shell("router", "true"),
    { fail: ["router@02:00+3h", "web@03:00+20m"] },
  ],
  [
    "not sent to hook: that channel hears only of failures",
    `${web() + HOOK}min_status = "failed"`,
    { fail: [], degrade: ["web@03:00+20m"] },
  ],
])("an outage that nobody is told of has its reason: %s", async (reason, toml, flags) => {
  const { untold } = await rehearse(toml, { fail: ["web@03:00+20m"], ...flags });
  expect(untold).toMatchObject([{ name: "web", reason: expect.stringContaining(reason) }]);
});

test("an outage that is told late, as missed, is told", async () => {
  const { told, untold } = await rehearse(web() + HOOK, { fail: ["web@03:00+1m"], cut: ["hook@03:00+6m"] });
  expect(told).toContain("03:06 missed web");
  expect(untold).toEqual([]);
});

test("word that a service is degraded does not tell of its failure", async () => {
  const { untold } = await rehearse(QUIET + web(), { degrade: ["web@20:00+15h"], fail: ["web@03:00+1h"] });
  expect(untold).toMatchObject([{ status: "failed", reason: expect.stringContaining("quiet hours") }]);
});

test("word that a service has failed covers its being degraded meanwhile", async () => {
  expect((await rehearse(web(), { fail: ["web@03:00+3h"], degrade: ["web@04:00+1h"] })).untold).toEqual([]);
});

test("healthy jobs report on time, and nobody hears of them", async () => {
  const jobs = `${backup('schedule = "30 2 * * *"')}[[services]]\nname = "sync"\nmax_age = "1h"`;
  expect((await rehearse(jobs, { for: 3 * DAY })).told).toEqual([]);
});

test("a scheduled job fails at its time, and recovers with its next run", async () => {
  const job = backup('schedule = "30 2 * * *"\ncooldown_minutes = 2000');
  const { told, untold } = await rehearse(job, { for: 2 * DAY, fail: ["backup@02:00+1h", "backup@12:00+1h"] });
  expect(told).toEqual(["02:30 failing backup", "02:30 recovered backup"]);
  expect(untold).toMatchObject([{ reason: "no run of the job is scheduled in that time" }]);
});

test("a pager gets a trigger and a resolve, and no reminder", async () => {
  const pager =
    '[[channels]]\ntype = "pagerduty"\nrouting_key = "0123456789abcdef0123456789abcdef"\nurl = "http://127.0.0.1:9"';
  expect((await rehearse(web() + pager, { fail: ["web@03:00+5h"] })).told).toEqual([
    "03:00 failing web",
    "08:00 recovered web",
  ]);
});

test.each([
  [{ fail: ["web"] }, "--fail web: it must be NAME@TIME+DURATION"],
  [{ fail: ["wob@03:00+1h"] }, 'Did you mean "web"?'],
  [{ cut: ["web@03:00+1h"] }, 'no channel named "web"'],
  [{ degrade: ["web@25:00+1h"] }, '--degrade web@25:00+1h: "25:00" must be a time'],
  [{ fail: ["web@03:00+2"] }, '"2" must be a duration'],
  [{ fail: ["web@03:00+0m"] }, "must be more than zero"],
  [{ fail: ["web@2031-04-07 03:00+1h"] }, "outside the simulated time, 2031-04-05 18:00 to 2031-04-06 18:00"],
  [{ from: "soon" }, "--from must be a time"],
  [{ for: 500 * DAY }, "--for is over the limit"],
])("%j is refused", (flags, words) => expect(rehearse(web() + HOOK, flags)).rejects.toThrow(words));

test("the command prints the messages, and probes, sends and stores nothing", async () => {
  const hook = await receiver();
  const settings = `[settings]\nhost = "box"\n${QUIET}\nquiet_summary = false\ndeadman_url = "${hook.url}/ping"\nmetrics_file = "m.prom"\nstatus_page = "s.html"`;
  const { cli, home } = scratchHome(settings + switchable("web") + hook.toml());
  const files = () => readdirSync(home, { recursive: true }).filter((name) => !name.startsWith(".cache"));
  const before = files();
  const { code, stdout } = await cli([
    "simulate",
    "--from",
    "2031-04-05 18:00",
    "--fail",
    "web@19:00+1h",
    "--fail",
    "web@03:00+1h",
  ]);
  expect(code).toBe(0);
  expect(stdout).toContain("2031-04-05 19:00  hook  [box] web failed: simulated failure (since 19:00)\n");
  expect(stdout).toMatch(/No alert is sent for:\n {2}web, failed from 2031-04-06 03:00 to 04:00: .*quiet hours.*\n$/);
  expect(hook.requests).toEqual([]);
  expect(files()).toEqual(before);
});

test("its flags complete to the names in the config", async () => {
  const { cli } = scratchHome(web() + backup('max_age = "1h"') + HOOK);
  const complete = async (flag) =>
    (await cli(["completion", "fish", "--line", `heartbeat simulate ${flag} `])).stdout.match(/\S+/g);
  expect(await complete("--fail")).toEqual(["web@", "backup@"]);
  expect(await complete("--cut")).toEqual(["hook@"]);
});

test("outages that an all-clear counts are not untold", async () => {
  const fail = ["19:00", "19:15", "19:30", "19:45"].map((time) => `web@${time}+5m`);
  const { messages, untold } = await rehearse(web(), { fail });
  expect(messages.at(-1).text).toContain("recovered after 3 outages");
  expect(untold).toEqual([]);
});
