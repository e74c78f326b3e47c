import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { readSources } from "../../src/config/sources.ts";
import { minute, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver, serve } from "../support/servers.ts";

const SECRET_HOOK = '\n[[channels]]\nname = "secret"\ntype = "webhook"\nurl = "${HOOK}"\n';

test("a channel whose variable is gone is a fault from that run on, though nothing is owed", async () => {
  const hook = await receiver();
  const home = scratchHome(`[settings]\nenv_file = "secrets.env"\n${switchable("web")}${SECRET_HOOK}${hook.toml()}`);
  home.write("secrets.env", `HOOK=${hook.url}/secret`);
  expect((await home.cli(["run"], minute(0))).code).toBe(0);
  home.write("secrets.env", "");
  for (const at of [1, 2]) expect((await home.cli(["run"], minute(at))).code).toBe(1);
  expect(hook.notices()).toMatchObject([{ name: "heartbeat", message: expect.stringMatching(/"secret".*HOOK/) }]);
});

test("a channel whose variable is back is not said to refuse", async () => {
  const [hook, secret] = [await receiver(), await receiver()];
  const home = scratchHome(`[settings]\nenv_file = "secrets.env"\n${switchable("web")}${SECRET_HOOK}${hook.toml()}`);
  home.write("secrets.env", "");
  for (const at of [0, 1, 2, 3]) await home.cli(["run"], minute(at));
  home.write("secrets.env", `HOOK=${secret.url}/secret`);
  expect((await home.cli(["run"], minute(4))).code).toBe(0);
  expect([hook.take(), secret.take()]).toEqual([["failing heartbeat", "recovered heartbeat"], ["missed heartbeat"]]);
});

test("doctor warns when nothing could tell of the loss of env_file", async () => {
  const toml = (more) => `[settings]\nenv_file = "secrets.env"\n${more}\n${switchable("web")}${SECRET_HOOK}`;
  const hook = await receiver();
  const home = scratchHome(toml(""));
  home.write("secrets.env", `HOOK=${hook.url}/secret`);
  expect((await home.cli(["doctor"])).stdout).toMatch(/secrets.env is lost/);
  home.write("heartbeat.toml", toml(`deadman_url = "${hook.url}/ping"`));
  expect((await home.cli(["doctor"])).stdout).not.toMatch(/is lost/);
});

test("the channels that a cut config has lost hear so once, even if they were down at first", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web") + hook.toml());
  await home.cli(["run"], minute(0));
  home.write("heartbeat.toml", switchable("web"));
  hook.status = 500;
  await home.cli(["run"], minute(1));
  hook.status = 200;
  home.write("web.down", "");
  for (const at of [2, 3]) expect((await home.cli(["run"], minute(at))).code).toBe(0);
  const farewell = { kind: "news", name: "heartbeat", message: expect.stringContaining("no channel left") };
  expect(hook.requests.map(({ body }) => JSON.parse(body).notices)).toMatchObject([[farewell], [farewell]]);
});

test("a status page that cannot be written is told in that run, once, and so is its return", async () => {
  const hook = await receiver();
  const toml = (page) => `[settings]\nstatus_page = "${page}"\n${switchable("web")}${hook.toml()}`;
  const home = scratchHome(toml("heartbeat.toml/index.html"));
  expect((await home.cli(["run"], minute(0))).code).toBe(1);
  expect(hook.take()).toEqual(["failing heartbeat"]);
  await home.cli(["run"], minute(1));
  home.write("heartbeat.toml", toml("index.html"));
  expect((await home.cli(["run"], minute(2))).code).toBe(0);
  expect(hook.take()).toEqual(["recovered heartbeat"]);
});

test("the defaults of a drop-in apply to that file, over those of the config", async () => {
  const home = scratchHome(`[defaults]\nfail_after = 2\nrecover_after = 3\n${switchable("web")}`);
  mkdirSync(home.path("heartbeat.d"));
  home.write("heartbeat.d/db.toml", `[defaults]\nfail_after = 5\n${switchable("db")}`);
  const path = home.path("heartbeat.toml");
  expect([...parseConfig(path, readSources(path), {}).checks.values()]).toMatchObject([
    { name: "web", policy: { failAfter: 2, recoverAfter: 3 } },
    { name: "db", policy: { failAfter: 5, recoverAfter: 3 } },
  ]);
});

test("a trigger that was stored with no alias is resolved under its key, though the same edit changes host and channel", async () => {
  const pager = await serve((_, response) => response.writeHead(202).end());
  const toml = (host, name) =>
    `[settings]\nhost = "${host}"\n${switchable("web")}\n[[channels]]\nname = "${name}"\ntype = "pagerduty"\nrouting_key = "k"\nurl = "${pager.url}"\n`;
  const home = scratchHome(toml("old", "pd"));
  home.write("web.down", "");
  await home.cli(["run", "--dir", home.path("records")], minute(0));
  const state = JSON.parse(home.read("records/.state/state.json"));
  home.write(
    "records/.state/state.json",
    JSON.stringify(state, (key, value) => (["alias", "routing"].includes(key) ? undefined : value)),
  );
  home.write("heartbeat.toml", toml("new", "oncall"));
  rmSync(home.path("web.down"));
  await home.cli(["run", "--dir", home.path("records")], minute(1));
  expect(pager.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
    { event_action: "trigger", dedup_key: "heartbeat/old/web" },
    { event_action: "resolve", dedup_key: "heartbeat/old/web" },
  ]);
});
