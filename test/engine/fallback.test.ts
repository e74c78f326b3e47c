import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { memoryState } from "../../src/store/memory-store.ts";
import { fingerprint } from "../../src/text/text.ts";
import { minute, switchable } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";
import { channel, check, world } from "../support/world.ts";

/** A world whose own folder can be made unwritable. Its fallback stays behind after a hand-over, as a stuck one would. */
function withFallback(toml) {
  const w = world(toml);
  const disk = { isFull: false };
  const kept = memoryState();
  const copy = () => structuredClone(kept.peekState());
  const { peekState } = w.store;
  Object.assign(w.store, {
    fallback: { ...kept, openState: copy, peekState: copy, handOver() {} },
    peekState: () => structuredClone(peekState()),
    lock() {
      if (disk.isFull) throw new Error("no space left");
      return () => {};
    },
  });
  return { w, disk };
}

test("the ordinary rules go on in the fallback, and the state takes over what was told", async () => {
  const { w, disk } = withFallback(check("web", 'every = "1m"\nfail_after = 3') + channel("ops"));
  await w.until("09:00");
  disk.isFull = true;
  expect(await w.set("failed", "web").until("09:10")).toEqual(["09:01 failing heartbeat", "09:03 failing web"]);
  disk.isFull = false;
  expect(await w.until("09:15")).toEqual(["09:11 recovered heartbeat"]);
  expect(await w.set("ok", "web").until("09:20")).toEqual(["09:16 recovered web"]);
});

test("queued news goes once while the state cannot be saved", async () => {
  const { w, disk } = withFallback(check("web") + channel("ops"));
  await w.until("09:00");
  w.news("web", "version 2");
  disk.isFull = true;
  expect(await w.until("09:05")).toEqual(["09:01 failing heartbeat", "09:01 news web"]);
  disk.isFull = false;
  expect(await w.until("09:10")).toEqual(["09:06 recovered heartbeat"]);
});

test("a run by hand shares cron's fallback folder, which is handed over with its history", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web") + hook.toml());
  const TMPDIR = home.path("tmp");
  mkdirSync(TMPDIR);
  const byCron = (minutes) => home.cli(["run"], { ...minute(minutes), env: { TMPDIR, XDG_RUNTIME_DIR: "" } });
  const byHand = (minutes) => home.cli(["run", "--force"], { ...minute(minutes), env: { TMPDIR } });
  await byCron(0);
  const lock = `${home.dir}/.state/lock`;
  rmSync(lock, { recursive: true });
  home.write(lock, "");
  await byCron(1);
  home.write("web.down", "");
  await byHand(2);
  await byCron(3);
  rmSync(lock);
  await byCron(4);
  await byHand(5);
  expect(hook.take()).toEqual(["failing heartbeat", "failing web", "recovered heartbeat"]);
  expect(readdirSync(`${TMPDIR}/heartbeat-${process.getuid()}`)).toEqual([]);
  const { notifications } = await home.json(["notifications"], minute(6));
  expect(notifications.filter(({ name }) => name === "web")).toHaveLength(1);
});

test("a fallback whose folder stops taking the state goes on in the next, and repeats nothing", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web") + hook.toml());
  const TMPDIR = home.path("tmp");
  mkdirSync(TMPDIR);
  const run = (minutes) => home.cli(["run", "--force"], { ...minute(minutes), env: { TMPDIR } });
  const breakLock = (dir) => {
    rmSync(`${dir}/.state/lock`, { recursive: true });
    return home.write(`${dir}/.state/lock`, "");
  };
  await run(0);
  const lock = breakLock(home.dir);
  home.write("web.down", "");
  await run(1);
  const first = `${home.home}/heartbeat-${process.getuid()}/${fingerprint(home.dir)}`;
  breakLock(first);
  await run(2);
  rmSync(home.path("web.down"));
  await run(3);
  rmSync(lock);
  await run(4);
  expect(hook.take().sort()).toEqual(["failing heartbeat", "failing web", "recovered heartbeat", "recovered web"]);
  expect([existsSync(first), readdirSync(`${TMPDIR}/heartbeat-${process.getuid()}`)]).toEqual([false, []]);
});

test("a resolve that has to wait, since nothing can be stored, does not make a run post to a mirror for ever", async () => {
  const mirror = '[[channels]]\nname = "mirror"\ntype = "alertmanager"\nurls = "http://127.0.0.1:9"';
  const { w, disk } = withFallback(`[settings]\ntick = "1m"${check("web")}${mirror}`);
  await w.set("failed", "web").run();
  disk.isFull = true;
  w.store.fallback = undefined;
  let posts = 0;
  await w.set("ok", "web").run(({ send }) => ({
    send(...message) {
      if (++posts > 5) throw new Error("it keeps posting");
      return send(...message);
    },
  }));
  expect(posts).toBe(1);
});

test("events that the disk had no room for reach the log when it has, though the fallback went on meanwhile", async () => {
  const hook = await receiver();
  const home = scratchHome(switchable("web") + hook.toml());
  await home.cli(["run"], minute(0));
  const [log, lock] = ["log", "lock"].map((name) => `${home.dir}/.state/${name}`);
  rmSync(log, { recursive: true });
  home.write(log, "");
  await home.cli(["mute", "web", "--for", "1h"], minute(1));
  rmSync(lock, { recursive: true });
  home.write(lock, "");
  await home.cli(["run"], minute(2));
  for (const path of [log, lock]) rmSync(path);
  await home.cli(["run"], minute(3));
  expect((await home.json(["log", "web"], minute(4))).events).toMatchObject([{ kind: "mute" }]);
});
