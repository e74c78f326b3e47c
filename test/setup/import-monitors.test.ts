import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { loadValidConfig } from "../../src/config/load.ts";
import { findBun } from "../support/bun.ts";
import { ON_NODE, scratchHome } from "../support/home.ts";
import { serve } from "../support/servers.ts";

async function imported(tool, files, home = scratchHome()) {
  const [first] = Object.entries(files).map(([name, text]) => home.write(name, text));
  const { config, left } = await home.json(["import", tool, first.replace(/(?<=folder)\/.*/, "")]);
  const tables = parse(config);
  const named = Object.fromEntries([...tables.checks, ...(tables.channels ?? [])].map((one) => [one.name, one]));
  return { ...tables, named, config, left, lines: left.filter(({ carried }) => !carried).map(({ line }) => line) };
}

const MONITRC = `set daemon 120
set mailserver mail.example.org port 587 username "me" password "it's-a-$ecret"
set alert ops@example.org
set httpd port 2812 allow admin:hunter2hunter2
Check Process web With Pidfile /run/web.pid
  group www
  start program = "/bin/sh -c 'web start; true'" with timeout 60 seconds
  stop program "/etc/init.d/web stop"
  if failed port 80 protocol http for 2 times within 3 cycles then restart
  IF totalmem is greater than 200.0 MB for 5 cycles THEN alert
  if failed port 53 type udp then alert
  if 3 restarts within 5 cycles then unmonitor
  depends on conf
check file conf path /etc/web.conf
  include parts/*
`;

test("Monit: tests, restarts, limits and includes are carried over, and the rest is listed", async () => {
  const { named, lines, config, pages } = await imported("monit", {
    monitrc: MONITRC,
    "parts/a": "if failed uid root then alert",
  });
  const restart = { on_fail: "/etc/init.d/web stop; /bin/sh -c 'web start; true'", on_fail_limit: "3 in 10m" };
  expect(named.web).toMatchObject({ pid_file: "/run/web.pid", every: "2m", depends_on: ["conf"], ...restart });
  expect(named["web-port-80"]).toMatchObject({ fail_after: "2 of 3", depends_on: ["web", "conf"], ...restart });
  expect(named["web-totalmem"]).toMatchObject({ max_memory: "200 MB", with_children: true, fail_after: 5 });
  expect(named["web-totalmem"].on_fail).toBeUndefined();
  expect(named["conf-uid"].owner).toBe("root");
  expect(pages[0].groups.www).toContain("web");
  expect(lines).toEqual([4, 11]);
  expect(config).toMatch(/^# .*monitrc:11: left out: .*no UDP check/m);
  expect(config).not.toContain("hunter2");
});

test("Monit: a limit is not taken for a count of cycles", async () => {
  const { checks } = await imported("monit", {
    monitrc: `check process a matching "b c"
      if loadavg (5min) > 8 for 4 cycles then alert
      if failed port 25 for 30 cycles then alert
      if failed port 26 for 2 times within 3 cycles then alert`,
  });
  expect(checks).toMatchObject([
    { pattern: "b c" },
    { fail: 8, fail_after: 4 },
    { port: 25, fail_after: 30 },
    { port: 26, fail_after: "2 of 3" },
  ]);
});

test("--write moves secrets out, avoids present names, and overwrites nothing", async () => {
  const { write, read, cli, path } = scratchHome('[[checks]]\nname = "web"\ntype = "disk"\n');
  const args = ["import", "monit", write("monitrc", MONITRC), "--write"];
  expect((await cli(args)).code).toBe(0);
  const config = read("heartbeat.d/monit.toml");
  expect(config).toContain('name = "web-2"');
  expect(config).not.toContain('ecret"');
  expect(read("secrets.env")).toContain(`MAIL_OPS_PASSWORD='it'\\''s-a-$ecret'`);
  expect(statSync(path("secrets.env")).mode & 0o777).toBe(0o600);
  expect((await cli(["validate"])).code).toBe(0);
  expect(await cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining("is not overwritten") });
  expect(read("heartbeat.d/monit.toml")).toBe(config);
});

test("Gatus: a folder with anchors, variables, alerts and maintenance", async () => {
  const { named, lines, left } = await imported("gatus", {
    "folder/a.yaml": `base: &base
  interval: 5m
  alerts: [{ type: slack }]
endpoints:
  - <<: *base
    name: My API
    url: https://example.org/$STAGE
    conditions:
      - "[STATUS] < 400"
      - "[CERTIFICATE_EXPIRATION] > 48h"
      - "[DOMAIN_EXPIRATION] > 720h"
`,
    "folder/b/c.yml": `alerting:
  slack: { webhook-url: "https://hooks.example.org/a", default-alert: { failure-threshold: 5 } }
maintenance: { start: 23:00, duration: 2h, every: [Monday] }`,
  });
  expect(named["My-API"]).toMatchObject({
    title: "My API",
    every: "5m",
    expected_status: ["2xx", "3xx"],
    follow_redirects: true,
  });
  expect(named["My-API"]).toMatchObject({ fail_after: 5, channels: ["slack"], maintenance: ["Mon 23:00-01:00"] });
  expect(named["My-API-certificate"]).toMatchObject({ host: "example.org", fail_days: 2 });
  expect(lines).toEqual([1, 11]);
  expect(left.map(({ reason }) => reason)).toContain("it works only once env_file sets STAGE");
});

test("Gatus: each condition holds or fails as it does there", async () => {
  const { url } = await serve((request, response) =>
    response.end(request.url === "/empty" ? "" : '{"a":"up","n":5,"l":[]}'),
  );
  const holding = [
    "[BODY].a == up",
    "[BODY].a == any(x, up)",
    '[BODY] == pat(*"a":*5*)',
    "has([BODY].b) == false",
    "4 < [BODY].n",
  ];
  const failing = [
    "[BODY].a != pat(u?)",
    "has([BODY].a) == false",
    "len([BODY].l) > 0",
    "[STATUS] == any(201, 429)",
    "[CONNECTED] == false",
  ];
  const endpoints = [...holding, ...failing].map((one, index) => ({ name: `c${index}`, url, conditions: [one] }));
  endpoints.push({ name: "empty", url: `${url}/empty`, conditions: ['[BODY] != ""'] });
  const { write, cli } = scratchHome();
  await cli(["import", "gatus", write("gatus.yaml", JSON.stringify({ endpoints })), "--write"]);
  const codes = await Promise.all(endpoints.map(async ({ name }) => (await cli(["check", name])).code));
  expect(codes).toEqual([...holding.map(() => 0), ...failing.map(() => 1), 1]);
});

test("Kuma: a backup", async () => {
  const monitor = {
    active: 1,
    interval: 300,
    maxretries: 2,
    accepted_statuscodes: ["200-299", "401"],
    notificationIDList: { 1: true },
  };
  const backup = {
    notificationList: [
      { id: 1, name: "chat", config: '{"type":"discord","discordWebhookUrl":"https://example.org/h"}' },
    ],
    monitorList: [
      {
        ...monitor,
        id: 1,
        name: "shop",
        type: "keyword",
        url: "https://example.org",
        keyword: "cart",
        invertKeyword: true,
      },
      { ...monitor, id: 2, name: "hidden", type: "port", hostname: "db", port: 5432, upsideDown: true, active: false },
      { ...monitor, id: 3, name: "broker", type: "mqtt" },
    ],
  };
  const text = JSON.stringify(backup, null, 2);
  const { named, lines } = await imported("kuma", { "backup.json": text });
  expect(named.shop).toMatchObject({
    condition: "not-contains:cart",
    expected_status: ["2xx", 401],
    fail_after: 3,
    channels: ["chat"],
  });
  expect(named.hidden).toMatchObject({ type: "tcp", invert: true, enabled: false });
  expect(lines).toEqual([text.split("\n").findIndex((line) => line.includes("broker")) + 1]);
});

test("Kuma: an upside-down HTTP monitor is listed, since it now fails on any answer", async () => {
  const monitorList = [
    { id: 1, name: "admin", type: "http", url: "https://example.org", upsideDown: true },
    { id: 2, name: "db", type: "port", hostname: "db", port: 5432, upsideDown: true },
  ];
  const { left } = await imported("kuma", { "backup.json": JSON.stringify({ monitorList, notificationList: [] }) });
  expect(left).toMatchObject([{ text: "admin", carried: true, reason: expect.stringContaining("any answer") }]);
});

test("without --write no secret is printed, and a variable stands for each", async () => {
  const { write, cli } = scratchHome();
  for (const form of [[], ["--json"]]) {
    const { stdout, stderr } = await cli(["import", "monit", write("a", MONITRC), ...form]);
    expect(stdout + stderr).not.toContain("s-a-");
    const [, variable] = /secrets are not shown, but replaced by (\w+)/.exec(stderr) ?? [];
    expect(stdout).toContain(`\${${variable}}`);
  }
  expect((await cli(["import", "monit", write("b", "check file a path /a")])).stderr).not.toContain("secrets");
});

test.skipIf(ON_NODE)("Kuma: a database whose rows are still in the WAL is read, and left as it is", async () => {
  const { write, path, json } = scratchHome();
  const script = write(
    "make.js",
    `
    const db = new (require("node:sqlite").DatabaseSync)("live.db");
    db.exec(\`PRAGMA journal_mode = WAL;
      CREATE TABLE monitor (id, name, type, url, interval, accepted_statuscodes_json, upside_down);
      CREATE TABLE maintenance (id, title, active, strategy, start_time, end_time, weekdays);
      CREATE TABLE monitor_maintenance (monitor_id, maintenance_id);
      INSERT INTO monitor VALUES (7, 'site', 'http', 'https://example.org', 120, '["200-299"]', 0);
      INSERT INTO maintenance VALUES (1, 'patch', 1, 'recurring-weekday', '02:00', '03:00', '[0]');
      INSERT INTO monitor_maintenance VALUES (7, 1);\`);
    for (const end of ["", "-wal"]) require("node:fs").copyFileSync("live.db" + end, "kuma.db" + end);`,
  );
  execFileSync(findBun(), [script], { cwd: path("."), env: {} });
  const before = readdirSync(path("."));
  const { config } = await json(["import", "kuma", path("kuma.db")]);
  expect(parse(config).checks).toMatchObject([{ name: "site", every: "2m", maintenance: ["Sun 02:00-03:00"] }]);
  expect(readdirSync(path("."))).toEqual(before);
});

test.each([
  ["monit", "include input", "includes itself"],
  ["monit", 'check file a path "/b', "input:1: a quote is not closed"],
  ["monit", "#".repeat(6e6), "5 MB"],
  ["gatus", "endpoints: ENC[AES256_GCM,data:abc]", "is encrypted"],
  ["gatus", `a: ${"[".repeat(1e5)}`, "nested over 32 deep"],
  ["gatus", "a: &a [*a]", "nested over 32 deep"],
  ["gatus", "a: 1\n b: 2", "not valid YAML"],
  ["kuma", "{}", "neither a backup"],
])("%s: bad input %# is refused with its cause", async (tool, text, cause) => {
  const { write, cli } = scratchHome();
  expect(await cli(["import", tool, write("input", text)])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("Kuma: text that looks like a variable stays text, and a note loses only its secret", async () => {
  const site = { id: 1, name: "shop", type: "http", url: "https://example.org/?q=${A:-b}" };
  const monitorList = [{ ...site, description: "Log in with password: hunter2hunter2 and restart it" }];
  const { named } = await imported("kuma", { "backup.json": JSON.stringify({ monitorList, notificationList: [] }) });
  expect(named.shop.url).toBe("https://example.org/?q=$${A:-b}");
  expect(named.shop.note).toBe("Log in with password: [redacted] and restart it");
});

test("a login in a protocol and a header of the user's own are secrets, and are whole once saved", async () => {
  const { write, cli, path } = scratchHome();
  const monitrc = `check host a address 127.0.0.1
    if failed port 6379 send "AUTH hunter2hunter2\\r\\n" expect "OK" then alert
    if failed port 80 protocol http with http headers [X-Mine: hunter3hunter3, Accept: text/plain] then alert`;
  const args = ["import", "monit", write("monitrc", monitrc)];
  const { stdout, stderr } = await cli(args);
  expect(stdout + stderr).not.toContain("hunter");
  expect(stdout).toContain("text/plain");
  expect((await cli([...args, "--write"])).code).toBe(0);
  const [redis, web] = loadValidConfig({ config: path("heartbeat.toml"), dir: path("none") }).checks.values();
  expect(redis.keys.send).toContain("AUTH hunter2hunter2\r\n");
  expect(web.keys.headers["X-Mine"]).toBe("hunter3hunter3");
});
