// What goes wrong only when two faults meet.
import { expect, test } from "vitest";
import { formatState, parseState } from "../../src/store/state-format.ts";
import { DAY, MINUTE } from "../../src/time/duration.ts";
import { channel, check, world } from "../support/world.ts";

/** A store whose state can be read, and not saved anywhere. */
const unsaving = ({ store }) => {
  const read = () => parseState(formatState(store.peekState())).state;
  const saveState = () => {
    throw new Error("the disk is full");
  };
  return { store: { ...store, openState: read, peekState: read, saveState } };
};

test("a run that can note nothing sends no all-clear, which would hide the next failure", async () => {
  const w = world(check("web", 'every = "1m"') + channel("chat"));
  expect(await w.set("failed", "web").until("09:00")).toEqual(["09:00 failing web"]);
  w.set("ok", "web").now += MINUTE;
  expect(await w.run(unsaving)).toEqual(["09:01 failing heartbeat"]);
  expect(await w.until("09:02")).toEqual(["09:02 recovered web"]);
});

test("a run in which a channel refused pings /fail, even if it ends with nothing owed to that channel", async () => {
  const settings = '[settings]\ndeadman_url = "http://deadman.invalid/"\n';
  const w = world(settings + check("web", 'every = "1m"') + channel("chat"));
  const pings = [];
  const pingDeadman = async (_config, _url, { ok }) => void pings.push(ok);
  w.down.add("chat");
  w.set("failed", "web");
  // The user mutes it while its alert is on its way.
  const mute = ({ state, now }) => Object.assign(state, { muteAll: { since: now, until: now + DAY } });
  await w.run(({ send }) => ({ pingDeadman, send: (...sent) => send(...sent).finally(() => w.transact(mute)) }));
  expect(w.refused).toHaveLength(1);
  expect(pings).toEqual([false]);
});

test("a check that last ran in the future stays due while the clock catches up", async () => {
  const w = world(check("web", 'every = "1m"') + channel("chat"));
  await w.until("09:00");
  w.now -= 6 * MINUTE;
  // The first run after the step is killed during the probe.
  void w.run(() => ({ probe: () => new Promise(() => {}) }));
  await w.until("08:56");
  expect(w.probes).toEqual(["09:00 web", "08:55 web", "08:56 web"]);
});

test("a clock that leaps to the same wrong day twice does not renew the cap on calls", async () => {
  const agent = '[agents.main]\ntype = "command"\ncommand = "true"\nmax_calls_per_day = 1\n';
  const w = world(agent + check("mail", 'every = "1m"\ntrigger = "always"\nagent = "main"') + channel("chat"));
  let calls = 0;
  const callAgent = async () => ({ text: `finding ${++calls}` });
  for (const step of [0, 730 * DAY, -730 * DAY, 730 * DAY, -730 * DAY]) {
    w.now += step + MINUTE;
    await w.run(() => ({ act: { callAgent } }));
  }
  expect(calls).toBe(1);
});
