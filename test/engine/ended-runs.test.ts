import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { minute, shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { receiver } from "../support/servers.ts";
import { check, world } from "../support/world.ts";

test("a check whose runs are all ended before it finishes fails, and the other results are kept", async () => {
  const hook = await receiver();
  const hanging = shell("hangs", "sleep 0.5; touch started.$HEARTBEAT_TEST_NOW; sleep 60", 'timeout = "2m"');
  const home = scratchHome(hanging + shell("quick", "true") + hook.toml());
  for (const minutes of [0, 2, 4, 6]) {
    const { child, done } = home.start(["run"], minute(minutes));
    const isReady = () => existsSync(home.path(`started.${minute(minutes).at}`)) && (minutes < 6 || hook.bodies.length);
    await vi.waitUntil(isReady, { timeout: 60_000 });
    child.kill("SIGTERM");
    expect((await done).signal).toBe("SIGTERM");
  }
  expect(hook.take().sort()).toEqual(["failing hangs", "failing heartbeat"]);
  expect([home.record("hangs").status, home.record("quick").status]).toEqual(["failed", "ok"]);
});

test("urgent checks, and what they depend on, are probed first", async () => {
  const w = world(check("a") + check("router") + check("b") + check("shop", 'urgent = true\ndepends_on = "router"'));
  await w.run();
  expect(w.probes.map((line) => line.slice(6))).toEqual(["router", "shop", "a", "b"]);
});

test("an outage that takes one run five minutes to find is a few messages", async () => {
  const names = Array.from({ length: 20 }, (_, index) => `site-${index}`);
  const w = world(names.map((name) => check(name)).join(""));
  const [start, waiting, sentAt] = [w.now, [], []];
  let age = 0;
  await w.run(({ send }) => ({
    // Time passes as the run waits, and every 15 s one more probe times out.
    clock: {
      now: () => start + age,
      stopwatch: () => () => age,
      after(ms, action) {
        age += ms;
        if (age % 15_000 === 0) waiting.shift()({ result: { status: "failed", message: "timed out" }, duration: age });
        const timer = setImmediate(action);
        return () => clearImmediate(timer);
      },
    },
    probe: () => new Promise((resolve) => waiting.push(resolve)),
    send: (...message) => sentAt.push(age / 1000) && send(...message),
  }));
  expect(sentAt).toEqual([15, 30, 60, 120, 240, 300]);
  expect(w.accepted).toHaveLength(20);
});
