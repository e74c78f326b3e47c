import { expect, test } from "vitest";
import { channel, check, world } from "../../support/world.ts";

const CONFIG = `[settings]\ndeadman_url = "http://deadman.invalid"\n${check("web")}${channel("chat")}`;

async function pingsOf(w, seconds, answer = () => {}) {
  const pings = [];
  const start = w.now;
  for (const second of seconds) {
    w.now = start + second * 1000;
    const pingDeadman = async (_config, _url, { ok }) => {
      pings.push(`${second} ${ok ? "ok" : "fail"}`);
      answer();
    };
    await w.run(() => ({ pingDeadman }));
  }
  return pings;
}

test("runs every 5 s ping every 15 s", async () => {
  expect(await pingsOf(world(CONFIG), [0, 5, 10, 15, 20, 25, 30])).toEqual(["0 ok", "15 ok", "30 ok"]);
});

test("a ping costs no transaction of its own", async () => {
  const savesOf = async (config) => {
    let saves = 0;
    await world(config).run(({ store }) => ({
      pingDeadman: async () => {},
      store: {
        ...store,
        saveState: (state) => {
          saves++;
          store.saveState(state);
        },
      },
    }));
    return saves;
  };
  expect([await savesOf(CONFIG), await savesOf(CONFIG.replace(/deadman_url.*/, ""))]).toEqual([2, 2]);
});

test("a failure does not wait", async () => {
  const w = world(CONFIG);
  await pingsOf(w, [0]);
  w.set("failed", "web").down.add("chat");
  expect(await pingsOf(w, [5, 10])).toEqual(["5 fail"]);
});

test("a ping that was not accepted is made again", async () => {
  const refuse = () => expect.unreachable("down");
  expect(await pingsOf(world(CONFIG), [0, 5], refuse)).toEqual(["0 ok", "5 ok"]);
});

test.each([600, 4000 * 86_400])("a run whose clock has stepped back by %i s pings", async (step) => {
  expect(await pingsOf(world(CONFIG), [0, -step])).toEqual(["0 ok", `${-step} ok`]);
});
