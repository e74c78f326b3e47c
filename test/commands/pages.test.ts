import { existsSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { resultRun } from "../../src/core/model/run.ts";
import { latencyPlot } from "../../src/output/page-charts.ts";
import { HOUR, MINUTE } from "../../src/time/duration.ts";
import { scratchHome } from "../support/home.ts";

const START = Date.parse("2031-04-08T10:00:00Z");
const SETTINGS = '[settings]\nhost = "rack-7"\ntick = "1m"\n';
const SLOW_TICK = '[settings]\ntick = "10m"\n';
/** It fails while there is a file of its name. */
const check = (name, keys = "") =>
  `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "echo zfs on rack-7 >&2; test ! -e ${name}"\n${keys}\n`;
const page = (keys) => `[[pages]]\nfile = "index.html"\n${keys}\n`;
const parse = (text) => parseConfig("/h.toml", [{ path: "/h.toml", text }], {});

function shop(config, settings = SETTINGS) {
  const home = scratchHome(settings + config);
  const run = async (minute) => {
    await home.cli(["run"], { at: START + minute * MINUTE });
    const file = home.read("index.html");
    const main = /<main>(.*)<\/main>/s.exec(file)[1].replace(/<p class="key".*?<\/p>/, "");
    return { file, text: main.replace(/<[^>]*>/g, " ").replace(/\s+/g, " "), isRed: /class="[^"]*failed/.test(main) };
  };
  return { ...home, run };
}

test("a page with groups has those services alone, by title and in order, and status_page has all", async () => {
  const checks = ["zfs", "api-2", "api-1", "smtp"].map((name) => check(name)).join("");
  const home = shop(`status_page = "all.html"\n${checks}${check("web-eu", 'title = "<Store>"')}
    [[services]]\nname = "invoices"\ntitle = "Billing"\nmax_age = "1d"
    ${page('title = "Example"\nannouncement = "Slow & steady"\ngroups = { Shop = ["web-eu", "api-*"], Back = ["smtp", "invoices"] }')}`);
  home.write("zfs", "");
  const { file, text, isRed } = await home.run(0);
  expect([...file.matchAll(/<h[123]>(.*?)</g)].map(([, heading]) => heading).join()).toBe(
    "Example,Announcement,Shop,&#60;Store&#62;,api-1,api-2,Back,smtp,Billing,Recent incidents",
  );
  expect(text).toMatch(/No known problems 1 no data, 4 ok .*Slow &#38; steady.*None in the last 90 days/);
  expect(file).not.toMatch(/zfs|rack-7|heartbeat|web-eu|invoices/);
  expect(isRed).toBe(false);
  expect(home.read("all.html")).toMatch(/<h1>rack-7.*1 service has a problem.*<h3>zfs.*Billing/s);
});

test("a blip turns nothing red, an incident does, and its end reads as resolved", async () => {
  const home = shop(check("web", "fail_after = 2") + check("zfs") + page('details = true\ngroups = { Shop = "web" }'));
  await home.run(0);
  home.write("web", "");
  expect(await home.run(1)).toMatchObject({ isRed: false, text: expect.stringContaining("Everything is ok") });
  const down = await home.run(2);
  expect(down.text).toMatch(/1 service has a problem.*web failed for 1 min.*… on ….*web ongoing/);
  expect(down.file).not.toMatch(/zfs|rack-7/);
  expect(down.isRed).toBe(true);
  rmSync(home.path("web"));
  const { file, text } = await home.run(3);
  expect(text).toMatch(/Everything is ok.*web resolved failed for [12] min/);
  expect(file).not.toMatch(/class="(state|banner) failed/);
});

test("maintenance shows with its announcement and without its reason, planned and under way, but not that of other services", async () => {
  const home = shop(check("web") + check("zfs") + page('groups = { Shop = "web" }'));
  const plan = (name, reason) =>
    home.cli(["maintenance", name, "--from", "11:00", "--for", "1h", "--announce", reason, "--reason", "leaked"], {
      at: START,
    });
  await plan("web", "New database");
  await plan("zfs", "Scrub");
  const before = await home.run(0);
  expect(before.text).not.toContain("leaked");
  expect(before.text).toMatch(/Everything is ok.*web planned 2031-04-08 11:00 to 12:00 New database/);
  expect(before.file).not.toContain("Scrub");
  home.write("web", "");
  const during = await home.run(HOUR / MINUTE + 1);
  expect(during.text).toMatch(/Maintenance is under way.*web under way.*New database.*web in maintenance/);
  expect(during.isRed).toBe(false);
});

test("maintenance is no part of the time for which a service is said to have failed", async () => {
  const home = shop(check("web") + page('groups = { Shop = "web" }'), SLOW_TICK);
  const plan = (from) => home.cli(["maintenance", "web", "--from", from, "--for", "20m"], { at: START });
  await plan("10:00");
  await plan("10:30");
  home.write("web", "");
  await home.run(1);
  expect((await home.run(25.5)).text).toMatch(/web failed for 5 min.*web ongoing failed, began 5 min ago/);
  rmSync(home.path("web"));
  expect((await home.run(52.5)).text).toMatch(/web resolved failed for 12 min/);
});

test.each([
  ["vps7.acme.net", "Reboot VPS7, vps7.acme.net", "Reboot …, …"],
  ["10.0.0.5", "Reboot 10.0.0.5 in 10 minutes", "Reboot … in 10 minutes"],
])("a page hides the host %s by any of its names, and the machine's own", async (host, reason, shown) => {
  const home = shop(check("web") + page('groups = { Shop = "web" }'), `[settings]\nhost = "${host}"\n`);
  await home.cli(["maintenance", "web", "--for", "1h", "--announce", `${reason} (${hostname()})`], { at: START });
  expect((await home.run(1)).text).toContain(`${shown} (…)`);
});

test("a late job's row and its incident have one start", async () => {
  const home = shop(`[[services]]\nname = "dump"\nmax_age = "5m"\n${page('groups = { Shop = "dump" }')}`, SLOW_TICK);
  await home.cli(["beat", "dump"], { at: START });
  for (const minute of [0, 10]) await home.run(minute);
  expect((await home.run(20.5)).text).toMatch(/dump failed for 10 min.*dump ongoing failed, began 10 min ago/);
});

test("a gap in runs is no part of the time for which a service is said to have failed, as in the report", async () => {
  const home = shop(check("web") + page('groups = { Shop = "web" }'), SLOW_TICK);
  await home.run(0);
  home.write("web", "");
  for (const minute of [10, 20.5]) await home.run(minute);
  expect((await home.run(180)).text).toMatch(/web failed for 20 min/);
  rmSync(home.path("web"));
  expect((await home.run(360)).text).toMatch(/web resolved failed for 30 min/);
  const { services } = await home.json(["report", "web"], { at: START + 361 * MINUTE });
  expect(Math.floor(services[0].downtime_seconds / 60)).toBe(30);
});

test("a glob takes what no other group has, and never heartbeat itself", async () => {
  const home = shop(check("b") + check("a") + check("c") + page('groups = { Rest = "*", Main = "b" }'));
  const { file } = await home.run(0);
  expect([...file.matchAll(/<h[13]>(.*?)</g)].map(([, heading]) => heading)).toEqual(["Status", "a", "c", "b"]);
});

test("a name that matches nothing is a warning, and a page that cannot be written stops no other", async () => {
  const home = shop(
    `${check("shop")}[[pages]]\nfile = "no/a.html"\ngroups = { All = "*" }\n${page('groups = { A = ["shpo", "sh*", "db-*"] }')}`,
  );
  const { code, stdout, stderr } = await home.cli(["validate"]);
  expect(code).toBe(0);
  expect((stdout + stderr).match(/:\d+: page .*/g)).toEqual([
    `:10: page 1: the folder ${home.path("no")} does not exist`,
    ':14: page 2: "shpo" matches no check or service. Did you mean "shop"?',
    ':14: page 2: "db-*" matches no check or service.',
  ]);
  expect(await home.cli(["run"])).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot write the page") });
  expect(existsSync(home.path("index.html"))).toBe(true);
});

test.each([
  ['[[pages]]\ntitle = "A"', 'page "A": "file" is missing'],
  [page(""), 'groups = { All = ["*"] } for all'],
  [page("groups = {}"), '"groups" must not be empty'],
  [page('groups = ["a"]'), '"groups" must be a table'],
  [page("groups = { A = [] }"), "must not be an empty list"],
  [page('groups = { A = "a", 24 = "b" }'), 'such as "Group 24"'],
  [page('group = { A = "a" }'), 'Did you mean "groups"?'],
  [page("") + page(""), 'its file is also written by "file" at /h.toml:2'],
  [`[settings]\nstatus_page = "index.html"\n${page("")}`, 'also written by "status_page"'],
])("%j is refused", (text, error) => {
  expect(() => parse(text)).toThrow(error);
});

test("a heading that sounds secret hides no name in alerts", () => {
  expect(parse(page('groups = { Auth = ["login-service"] }')).redact("login-service")).toBe("login-service");
});

test("the plot is of the request's own time, where there is one", () => {
  const plot = (latency) => latencyPlot([resultRun("a", 0, 900, { status: "ok", message: "", latency })]).markup;
  expect(plot(40)).toContain("median 40 ms");
  expect(plot(undefined)).toContain("median 900 ms");
});
