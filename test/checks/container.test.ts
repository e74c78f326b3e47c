import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { container } from "../../src/checks/container.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { standIn } from "../support/host-tools.ts";
import { probe } from "../support/probe.ts";
import { receiver } from "../support/servers.ts";

const look = (keys, state, program = "docker") => probe(container, keys, standIn(scratchFolder(), program, state));
const justNow = () => new Date().toISOString();
const unhealthy = { Status: "unhealthy", Log: [{ Output: "fine" }, { Output: "curl: (7) refused\n" }] };

test.each([
  [{ RestartCount: 40 }, "ok", "is running"],
  [{ Health: { Status: "starting", Log: null } }, "ok", "is running"],
  [{ Health: unhealthy }, "failed", "is unhealthy (curl: (7) refused)"],
  [{ Status: "paused" }, "failed", "is paused"],
  [{ Status: "exited", Health: unhealthy }, "failed", "is not running (exit 0)"],
  [
    { Status: "exited", ExitCode: 137, OOMKilled: true },
    "failed",
    "is not running (exit 137, OOM-killed for lack of memory)",
  ],
  [{ Status: "created", Error: "port is taken" }, "failed", "is not running (created, port is taken)"],
  [{ Status: "restarting", ExitCode: 1, RestartCount: 1 }, "failed", "is restarting (1 restart, exit 1)"],
])("a named container with %j is %s", async (web, status, words) => {
  expect(await look({ container: "web" }, { containers: { web } })).toMatchObject({ status, message: `web ${words}` });
});

test.each(["docker", "podman"])("%s is found, and a missing container hides no other", async (program) => {
  const containers = { web: {}, db: { RestartCount: 9, StartedAt: justNow() } };
  expect(await look({ container: ["gone", "web", "db"] }, { containers }, program)).toMatchObject({
    message: "gone does not exist, db keeps restarting (9 restarts)",
    items: [{ key: "gone" }, { key: "db" }],
    details: { runtime: program },
  });
});

test("an id is taken, but not a name that happens to start one", async () => {
  const id = createHash("sha256").update("web").digest("hex");
  const { items } = await look({ container: [id.slice(0, 12), id.slice(0, 2)] }, { containers: { web: {} } });
  expect(items).toMatchObject([{ key: id.slice(0, 2) }]);
});

test("with no name, stopped containers are ignored, however many there are", async () => {
  const stopped = { Status: "exited", ExitCode: 1, Health: unhealthy };
  const containers = { web: {}, ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`old${n}`, stopped])) };
  expect(await look({}, { containers })).toMatchObject({
    status: "ok",
    message: expect.stringMatching(/^1 container /),
  });
  expect((await look({}, { containers: {} })).status).toBe("ok");

  const between = { Status: "stopped", ExitCode: 2, RestartCount: 5, StartedAt: justNow(), FinishedAt: justNow() };
  const more = { ...containers, api: { Healthcheck: unhealthy }, queue: between };
  expect((await look({}, { containers: more }, "podman")).message).toBe(
    "api is unhealthy (curl: (7) refused), queue keeps restarting (5 restarts, exit 2)",
  );
});

test.each([{}, { container: "web" }])("a daemon that is down fails %j, and says so", async (keys) => {
  const fault = { code: 1, stdout: "[]", stderr: "Cannot connect to the Docker daemon. Is the docker daemon running?" };
  expect(await look(keys, { fault })).toEqual({ status: "failed", message: expect.stringContaining(fault.stderr) });
});

test("an answer of another shape fails, and is not quoted", async () => {
  expect(await look({ container: "web" }, { fault: { stdout: '[{"Env": ["PASSWORD=made-up"]}]' } })).toEqual({
    status: "failed",
    message: "docker gave no usable answer (exit 0): not a list of containers",
  });
});

test("the runtime that is named is the one that is asked, and that doctor looks for", async () => {
  expect((await look({ runtime: "podman" }, {})).message).toContain("podman is not installed");
  expect(container.programs({ runtime: "podman" })).toEqual(["podman"]);
});

test("a container that on_fail has restarted is left alone while it starts, and recovers when it is healthy", async () => {
  const hook = await receiver();
  const check = '[[checks]]\nname = "c"\ntype = "container"\nevery = "1h"\non_fail = "echo restart >> attempts"\n';
  const { home, cli, read } = scratchHome(check + hook.toml());
  const runAt = async (minute, web) => {
    standIn(join(home, "bin"), "docker", { containers: web });
    await cli(["run"], { at: `2031-04-05T10:0${minute}:00Z` });
    return hook.take();
  };
  const [sick, starting, healthy] = ["unhealthy", "starting", "healthy"].map((Status) => ({ Health: { Status } }));
  expect(await runAt(0, { db: sick, web: healthy })).toEqual(["failing c"]);
  // From here on, each probe is an extra one for on_fail.
  expect(await runAt(1, { db: healthy, web: sick })).toEqual(["failing c"]);
  expect(await runAt(2, { db: healthy, web: starting })).toEqual([]);
  expect(read("attempts")).toBe("restart\nrestart\n");
  expect(await runAt(3, { db: starting, web: healthy })).toEqual(["recovered c"]);
});

/** The message of one probe a minute, each with the next state. */
async function messagesFor(keys, states, program = "docker") {
  const messages = [];
  let memo: unknown;
  for (const [minute, state] of states.entries()) {
    const context = { ...standIn(scratchFolder(), program, state), memo, now: Date.now() + minute * 60_000 };
    const result = await probe(container, keys, context);
    memo = JSON.parse(JSON.stringify(result.memo));
    messages.push(result.status === "ok" ? "ok" : result.message);
  }
  return messages;
}

test.each([{}, { web: {} }])("one that was unhealthy and then died is failed until there is %j", async (end) => {
  const dead = { web: { Status: "exited", ExitCode: 137, OOMKilled: true } };
  const states = [{ web: { Health: { Status: "unhealthy" } } }, dead, dead, end].map((containers) => ({ containers }));
  const killed = "web is not running (exit 137, OOM-killed for lack of memory)";
  expect(await messagesFor({}, states)).toEqual(["web is unhealthy", killed, killed, "ok"]);
});

test.each(["docker", "podman"])("under %s, a worker that exits with 0 is in no loop", async (program) => {
  const web = { RestartCount: 40, StartedAt: justNow() };
  const statusWith = async (web, codes) =>
    (await look({ container: "web" }, { containers: { web }, exits: { web: codes } }, program)).status;
  expect(await statusWith(web, [0, 0, 0])).toBe("ok");
  expect(await statusWith({ ...web, Status: "restarting" }, [])).toBe("ok");
  expect(await statusWith(web, [1, 0, 1, 1])).toBe("failed");
});

test("a glob stands for Swarm's tasks, whose old containers stay", async () => {
  const old = { Status: "exited", ExitCode: 1 };
  const containers = { "web.1.1aaaaaaaaa": old, "web.1.9kq34z5buq": {}, "web.2.2bbbbbbbbb": old, db: old };
  expect(await look({ container: "web.*" }, { containers })).toMatchObject({
    status: "ok",
    message: "web.1 is running",
  });
  expect((await look({ container: ["web.2.*", "api.*"] }, { containers })).message).toBe(
    "web.2 is not running (exit 1), api.* matches no container",
  );
});

test("each match of a glob must run, unless it is ignored", async () => {
  const containers = { "shop-web": {}, "shop-setup": { Status: "exited" }, ci: { Health: unhealthy } };
  expect((await look({ container: "shop-*" }, { containers })).status).toBe("failed");
  expect((await look({ container: "shop-*", ignore: "*-setup" }, { containers })).status).toBe("ok");
  expect((await look({ ignore: "c?" }, { containers })).status).toBe("ok");
});

test("a loop of replacements is counted, and a series of deployments is not", async () => {
  const starts = (policy) =>
    [..."abcd"].map((instance) => ({ containers: { web: { instance, policy, StartedAt: justNow() } } }));
  expect(await messagesFor({}, starts("no"), "podman")).toEqual(["ok", "ok", "ok", "web keeps restarting"]);
  expect(await messagesFor({}, starts("always"))).toEqual(["ok", "ok", "ok", "ok"]);
});

test("a container that is removed after each crash is in a loop also between two starts", async () => {
  const states = [{ containers: { web: {} } }, { containers: {}, exits: { web: [1, 1, 1] } }, { containers: {} }];
  expect(await messagesFor({}, states, "podman")).toEqual(["ok", "web keeps restarting", "ok"]);
});

test("one that is already restarting is no ground for on_fail", async () => {
  const containers = { web: { Status: "restarting", ExitCode: 1 } };
  expect(await look({}, { containers })).toMatchObject({ status: "failed", proves: "restarting" });
});

test("a Swarm task that is never seen running is in a loop, though another replica runs", async () => {
  const crashed = { Status: "exited", ExitCode: 1, StartedAt: justNow(), FinishedAt: justNow() };
  const states = ["web.2.1aaaaaaaaa", "web.2.2bbbbbbbbb"].map((task) => ({
    containers: { "web.1.9kq34z5buq": {}, [task]: crashed },
    exits: { [task]: [1, 1, 1] },
  }));
  expect(await messagesFor({ container: "web.*" }, states)).toEqual(["ok", expect.stringMatching(/^web\.2 .*exit 1/)]);
});

test("a glob's match that is removed after each crash is in a loop, though another match runs", async () => {
  const states = [
    { containers: { "shop-web": {}, "shop-db": {} } },
    { containers: { "shop-web": {} }, exits: { "shop-db": [1, 1, 1] } },
  ];
  expect(await messagesFor({ container: "shop-*" }, states, "podman")).toEqual(["ok", "shop-db keeps restarting"]);
});

test("an old Swarm task does not count, though its id has no digit", async () => {
  const containers = { [`web.1.${"k".repeat(25)}`]: { Status: "exited" }, "web.1.9kq34z5buq": {} };
  expect((await look({ container: "web.*" }, { containers })).message).toBe("web.1 is running");
});
