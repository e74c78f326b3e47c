import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { channelToml } from "../support/hosted.ts";
import { flood, NOT_ASCII, notice, recovery, send } from "../support/send.ts";
import { daemon, eventually, freePort, receiver } from "../support/servers.ts";
import { followWalkThrough } from "../support/walk-through.ts";

/** A server on which anyone may read, and may write unless `access` says otherwise. */
async function ntfy(access = "read-write", more = {}) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const config = join(folder, "server.yml");
  const settings = { "listen-http": `127.0.0.1:${port}`, "auth-file": join(folder, "auth.db") };
  writeFileSync(config, JSON.stringify({ ...settings, "auth-default-access": access, ...more }));
  await daemon("ntfy", ["serve", "--config", config], { port, env: { HOME: folder } });
  const url = `http://127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: folder, NTFY_CONFIG_FILE: config, NTFY_PASSWORD: "sesame" };
  const admin = (...args) => execFileSync("ntfy", args, { env, encoding: "utf8" });
  const arrived = async (topic = "alerts") => {
    const lines = await (await fetch(`${url}/${topic}/json?poll=1`)).text();
    return lines
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  };
  return { keys: { url, topic: "alerts" }, admin, arrived };
}

test("a failure and its recovery arrive as they were written", async () => {
  const { keys, arrived } = await ntfy();
  await send("ntfy", keys, [notice({ name: "Größe", message: NOT_ASCII })]);
  await send("ntfy", { url: `${keys.url}/alerts` }, [recovery({ name: "Größe" })]);
  expect(await arrived()).toMatchObject([
    { title: "[web-1] Größe failed", message: `[web-1] Größe failed: ${NOT_ASCII} (since 09:25)`, priority: 4 },
    { title: "[web-1] Größe recovered", message: "[web-1] Größe recovered after 5 min: 41% full" },
  ]);
});

test.each(["x", "🔥", '"'])("long output of %s stays one message, and no attachment", async (filler) => {
  const { keys, arrived } = await ntfy();
  for (const notices of [flood(filler), flood(filler).slice(0, 1)])
    expect(await send("ntfy", keys, notices)).toEqual({ accepted: notices });
  const messages = await arrived();
  expect(messages).toMatchObject([{ message: expect.stringMatching(/and \d+ more/) }, { event: "message" }]);
  expect(Buffer.byteLength(messages[1].message)).toBeGreaterThan(4000);
});

test("an encoded word in a name is not decoded", async () => {
  const { keys, arrived } = await ntfy();
  await send("ntfy", keys, [notice({ name: "=?utf-8?q?a=0Ab?=" })]);
  expect((await arrived())[0].title).toContain("a=0Ab");
});

test("a protected topic takes a token or a login", async () => {
  const { keys, admin, arrived } = await ntfy("read-only");
  admin("user", "add", "--role=admin", "monitor");
  const [token] = /tk_\w+/.exec(admin("token", "add", "monitor"));
  expect(await send("ntfy", keys, [notice()])).toMatchObject({
    error: expect.stringContaining("403"),
    permanent: true,
  });
  await send("ntfy", { ...keys, token }, [notice()]);
  await send("ntfy", { ...keys, url: keys.url.replace("//", "//monitor:sesame@") }, [notice()]);
  expect(await arrived()).toHaveLength(2);
});

test("the walk-through's three messages arrive", async () => {
  const { keys, arrived } = await ntfy();
  const messages = async (topic) => (await arrived(topic)).map(({ message }) => message);
  expect(await followWalkThrough({ url: keys.url, messages })).toBe(3);
});

const WEB = '[[checks]]\nname = "web"\ntype = "shell-command"\ncommand = "false"\n';

/** As the phone does it: the request that the button describes, and no login. */
async function press({ actions }, label) {
  const { url, method = "POST", headers, body } = actions.find((action) => action.label === label);
  expect((await fetch(url, { method, headers, body })).status).toBe(200);
}

test("an alert, the request that its button describes, and no escalation", async () => {
  const { keys, arrived } = await ntfy();
  const boss = await receiver();
  const phone = channelToml("ntfy", { ...keys, name: "alice", reply_topic: "replies" });
  const { cli } = scratchHome(`${WEB}urgent = true\n${phone}${boss.toml("boss")}after = "2m"\n`);
  const start = Date.now();
  await cli(["run"], { at: start });
  const [alert] = await arrived();
  expect(alert).toMatchObject({ priority: 5, actions: [{ label: "ack" }, { label: "mute 1h" }, { label: "recheck" }] });
  await press(alert, "ack");
  await cli(["run"], { at: start + 180_000 });
  expect((await arrived()).slice(1)).toMatchObject([{ message: expect.stringContaining("alice took web") }]);
  expect(boss.take()).toEqual([]);

  await cli(["ack", "web", "--undo"], { at: start + 200_000 });
  await cli(["run"], { at: start + 240_000 });
  expect(boss.take()).toEqual(["failing web"]);
});

test("test-alert --wait hears the tap", async () => {
  const { keys, arrived } = await ntfy();
  const waiting = scratchHome(channelToml("ntfy", { ...keys, reply_topic: "replies" })).cli(["test-alert", "--wait"]);
  await press(await eventually(async () => (await arrived())[0]), "recheck");
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringContaining('heard   ntfy: "recheck"') });
});

test("with a write-only topic, 1,000 junk messages and killed runs, each true reply acts once", {
  timeout: 180_000,
}, async () => {
  // With its cache in memory, ntfy now and then answers such a flood with 500.
  const { keys, admin, arrived } = await ntfy("deny-all", {
    "visitor-request-limit-exempt-hosts": "127.0.0.1",
    "cache-file": join(scratchFolder(), "cache.db"),
    "cache-startup-queries": "pragma journal_mode = WAL; pragma synchronous = off;",
  });
  admin("user", "add", "--role=admin", "monitor");
  admin("access", "everyone", "alerts", "read-only");
  admin("access", "everyone", "replies", "write-only");
  const [token] = /tk_\w+/.exec(admin("token", "add", "monitor"));
  const buttons = ["ack", "mute 1h", "fix"];
  const url = keys.url.replace("//", `//:${token}@`);
  const onFail = `on_fail = "echo ran >> ~/fixes"\non_fail_limit = "20 in 1h"\n`;
  const phone = channelToml("ntfy", { ...keys, url, token, reply_topic: "replies", buttons });
  const { cli, start, json, read, home } = scratchHome(WEB + onFail + phone);
  const began = performance.now();
  await cli(["run"]);
  const runTime = performance.now() - began;
  const [alert] = await arrived();
  expect(JSON.stringify(alert)).not.toContain(token);
  expect((await fetch(`${keys.url}/replies/json?poll=1`)).status).toBe(403);

  const { body } = alert.actions[1];
  const junk = (n) => ["fix", body.replace("1h", `${n + 2}h`), body.slice(0, n % body.length), "{".repeat(n)][n % 4];
  const KILLS = 20;
  let killed = 0;
  for (let round = 0; round < KILLS; round++) {
    for (let n = round * 50; n < (round + 1) * 50; n++) {
      const response = await fetch(`${keys.url}/replies`, { method: "POST", body: junk(n) });
      expect(await response.text()).toContain('"event":"message"');
    }
    await press(alert, buttons[Math.min(2, Math.floor(round / 5))]);
    const { child, done } = start(["run"]);
    await Promise.race([done, sleep((runTime * (1 + ((round * 7) % KILLS))) / KILLS)]);
    child.kill("SIGKILL");
    if ((await done).signal) killed++;
  }
  expect(killed).toBeGreaterThan(0);
  await Promise.all([cli(["run"]), cli(["run"])]);
  await cli(["run"]);

  const { events } = await json(["log"]);
  const texts = (kind) => events.filter((event) => event.kind === kind).map(({ text }) => text);
  expect(texts("reply")).toEqual(buttons.map((words) => `"${words}" from ntfy`));
  expect(["ack", "mute", "attempt"].map((kind) => texts(kind).length)).toEqual([1, 1, 2]);
  // The first attempt was the run's own. One that is counted and then killed before it starts is not made again.
  const wasCutShort = texts("attempt")[1].includes("stopped");
  expect(wasCutShort ? ["ran\n", "ran\nran\n"] : ["ran\nran\n"]).toContain(read(`${home}/fixes`));
});
