import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { channelToml, HOSTED_TYPES, hosted, SECRET } from "../support/hosted.ts";
import { freePort, receiver, serve } from "../support/servers.ts";

const check = (name, command) =>
  `\n[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = ${JSON.stringify(command)}\n`;
const at = (minutes) => ({ at: Date.parse("2031-04-05T09:00:00Z") + minutes * 60_000 });

async function everyService() {
  const services = Object.fromEntries(await Promise.all(HOSTED_TYPES.map(async (type) => [type, await hosted(type)])));
  return { services, toml: HOSTED_TYPES.map((type) => channelToml(type, services[type].keys)).join("") };
}

test("test-alert reaches every service, and leaves no incident open", async () => {
  const { services, toml } = await everyService();
  expect(await scratchHome(toml).cli(["test-alert"])).toMatchObject({ code: 0, stderr: "" });
  for (const type of HOSTED_TYPES) expect(services[type].texts, type).toHaveLength(1);
  expect(services.pagerduty.bodies.map((body) => body.event_action)).toEqual(["trigger", "resolve"]);
});

test("60 failing checks make one message a service, and so does their recovery", async () => {
  const { services, toml } = await everyService();
  const checks = Array.from({ length: 60 }, (_, index) => check(`check-${index}`, "! cat output"));
  const home = scratchHome(checks.join("") + toml);
  home.write("output", "@everyone <!channel> 🔥 ".repeat(500));
  expect(await home.cli(["run"], at(0))).toMatchObject({ code: 0, stderr: "" });
  home.write("heartbeat.toml", home.read("heartbeat.toml").replaceAll("! cat", "cat"));
  expect(await home.cli(["run"], at(1))).toMatchObject({ code: 0, stderr: "" });

  const { pagerduty, ...chats } = services;
  for (const [type, { texts }] of Object.entries(chats))
    expect(texts, type).toEqual([expect.stringContaining("60 failed"), expect.stringContaining("60 recovered")]);
  const actions = pagerduty.bodies.map((body) => body.event_action);
  expect(actions).toEqual([...Array(60).fill("trigger"), ...Array(60).fill("resolve")]);
  expect(chats.slack.texts[0]).not.toContain("<!channel>");
  expect(chats.talk.texts[0]).not.toContain("@everyone");
});

test("a service that asks for a wait is left alone that long, and loses nothing", async () => {
  const slack = await hosted("slack", [[429, "", { "retry-after": "150" }]]);
  const home = scratchHome(check("api", "false") + channelToml("slack", slack.keys));
  const requests = [];
  for (const minute of [0, 1, 3]) {
    await home.cli(["run"], at(minute));
    requests.push(slack.requests.length);
  }
  expect(requests).toEqual([1, 1, 2]);
  expect(slack.texts).toEqual([expect.stringContaining("api failed")]);
});

test("no secret is printed, stored or passed on, though each server quotes the request back", async () => {
  const { services } = await everyService();
  const echo = await serve(({ url, headers, body }, response) =>
    response.writeHead(500).end(`${url} ${headers.authorization} ${body}`),
  );
  const echoed = HOSTED_TYPES.map((type) =>
    channelToml(type, services[type].keys).replace(services[type].url, echo.url),
  );
  const mail = { url: `smtp://me:${SECRET}@127.0.0.1:${await freePort()}`, from: "a@example.org", to: "b@example.org" };
  const hook = await receiver();
  const settings = `[settings]\ntick = "1m"\ndeadman_url = "${echo.url}/${SECRET}"\n`;
  const mirror = channelToml("alertmanager", { urls: echo.url.replace("//", `//me:${SECRET}@`) });
  const home = scratchHome(
    [settings, check("api", "false"), ...echoed, mirror, channelToml("email", mail), hook.toml()].join(""),
  );

  const outputs = [await home.cli(["test-alert"])];
  for (const minute of [0, 1, 2, 3]) outputs.push(await home.cli(["run"], at(minute)));
  // The copy of the last good config is the one file that holds what the config holds.
  const stored = readdirSync(home.dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .filter((text) => !text.includes("[[channels]]"));

  const everything = JSON.stringify([outputs, stored, hook.bodies]);
  expect(everything).toContain("HTTP 500");
  expect(hook.take()).toContain("failing heartbeat");
  for (const secret of [SECRET, btoa(`monitor:${SECRET}`), btoa(`me:${SECRET}`)])
    expect(everything).not.toContain(secret);
});

test("PagerDuty is paged again when a warning becomes a failure, and resolved when its channel is removed", async () => {
  const pager = await hosted("pagerduty");
  const toml = (code) => `[[checks]]\nname = "api"\ntype = "nagios"\ncommand = "exit ${code}"\nevery = "1m"\n`;
  const channel = `${channelToml("pagerduty", pager.keys)}\nmin_status = "degraded"\n`;
  const home = scratchHome();
  const chat = '[[channels]]\ntype = "command"\ncommand = "true"\n';
  for (const [minute, text] of [toml(1) + channel, toml(2) + channel, toml(2), toml(2)].entries()) {
    home.write("heartbeat.toml", text + chat);
    expect(await home.cli(["run"], at(minute))).toMatchObject({ code: 0 });
  }
  expect(pager.bodies.map((body) => body.payload?.severity ?? body.event_action)).toEqual([
    "warning",
    "resolve",
    "critical",
    "resolve",
  ]);
  expect(new Set(pager.bodies.map((body) => body.dedup_key)).size).toBe(1);
});

test("test-alert fails when a channel reaches only some", async () => {
  const { url } = await serve((_, response) => response.end());
  const urls = JSON.stringify([url, `http://127.0.0.1:${await freePort()}`]);
  const home = scratchHome(`[settings]\ntick = "1m"\n[[channels]]\ntype = "alertmanager"\nurls = ${urls}\n`);
  expect(await home.cli(["test-alert"])).toMatchObject({ code: 1, stdout: expect.stringContaining("reach everyone") });
});

test("a deadman_url with an unset variable is alerted, and exits 1", async () => {
  const home = scratchHome(`[settings]\ndeadman_url = "\${PING}"\n${check("api", "true")}`);
  expect(await home.cli(["run"])).toMatchObject({ code: 1, stdout: expect.stringMatching(/heartbeat failed.*PING/) });
});
