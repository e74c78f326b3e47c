import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/time/duration.ts";
import { channel, check, world } from "../support/world.ts";

const NTFY = '[[channels]]\nname = "alice"\ntype = "ntfy"\ntopic = "a"\nreply_topic = "r"\n';
const BOSS = channel("boss", 'after = "2m"');

/** A world with a reply topic. `next()` is a run a minute later, and gives what it sent. */
async function alerted({ settings = "", web = "", channels = NTFY + BOSS, status = "failed" } = {}) {
  const toml = `[settings]\ntimezone = "UTC"\ntick = "1m"\n${settings}\n${check("web", web)}${check("db")}${channels}`;
  const host = world(toml);
  const self = {
    host,
    toml,
    topic: [],
    buttons: [],
    polls: 0,
    poll: async () => ({ items: self.topic.map((message) => ({ message })) }),
    press: (label, index = -1) => self.topic.push(self.buttons.filter((one) => one.label === label).at(index).body),
    news: () => host.accepted.filter(({ kind }) => kind === "news").map(({ message }) => message),
    run: () =>
      host.run((ordinary) => ({
        poll() {
          self.polls++;
          return self.poll();
        },
        send(config, channel, message) {
          self.buttons.push(...(message.buttons?.(message.notices) ?? []));
          return ordinary.send(config, channel, message);
        },
      })),
    next() {
      host.now += MINUTE;
      return self.run();
    },
  };
  host.set(status, "web");
  await self.run();
  return self;
}

test("a tap is carried out before the escalation that is due in the same run, and once", async () => {
  const phone = await alerted();
  await phone.next();
  phone.press("ack");
  expect(await phone.next()).toEqual(["09:02 acknowledged web -> alice"]);
  phone.press("ack");
  expect(await phone.next()).toEqual([]);
});

test("a button stands for every incident in its message, and for no other", async () => {
  const phone = await alerted({ status: "ok", channels: NTFY });
  phone.host.set("failed", "web", "db");
  await phone.next();
  phone.press("mute 1h");
  await phone.next();
  expect(phone.news()).toEqual(["muted until 10:02 by alice", "muted until 10:02 by alice"]);

  const other = await alerted({ channels: NTFY });
  other.host.set("failed", "db");
  await other.next();
  other.press("ack", 0);
  expect(await other.next()).toEqual(["09:02 acknowledged web"]);
});

test("an old button does nothing to a later incident, and says so once", async () => {
  const phone = await alerted({ channels: NTFY, web: "cooldown_minutes = 1" });
  phone.host.set("ok", "web");
  await phone.next();
  phone.host.set("failed", "web");
  await phone.next();
  phone.press("ack", 0);
  await phone.next();
  await phone.next();
  expect(phone.news()).toEqual(['"ack" on the alert of 09:00 about web did nothing: that incident is over']);
  expect(phone.host.state.services.get("web").incident.ack).toBeUndefined();
});

test("an expired button, and an ack of what has since got worse, say that they did nothing", async () => {
  const phone = await alerted({ channels: NTFY, status: "degraded" });
  phone.host.set("failed", "web");
  await phone.next();
  phone.press("ack", 0);
  await phone.next();
  phone.host.now += DAY;
  phone.press("mute 1h", 0);
  await phone.next();
  expect(phone.news()).toEqual([expect.stringContaining("has got worse"), expect.stringContaining("has expired")]);
  expect(phone.host.state.services.get("web")).toSatisfy(({ mute, incident }) => !mute && !incident.ack);
});

test("an altered button, and one for another host, do nothing", async () => {
  const phone = await alerted({ channels: NTFY });
  const [{ body }] = phone.buttons;
  phone.topic.push(...[...body].map((_, at) => `${body.slice(0, at)}é${body.slice(at + 1)}`), "", "ack", `${body}0`);
  expect(await phone.next()).toEqual([]);
  phone.host.edit(phone.toml.replace("[settings]", '[settings]\nhost = "other"'));
  phone.press("ack");
  expect(await phone.next()).toEqual([]);
});

test("recheck probes out of turn and tells the result, even in quiet hours", async () => {
  const phone = await alerted({ channels: NTFY, web: 'every = "1h"', settings: 'quiet_hours = "09:01-12:00"' });
  phone.press("recheck");
  phone.press("ack");
  await phone.next();
  expect(phone.news()).toEqual(["acknowledged by alice", "rechecked at 09:01, and failed: failed"]);
});

test("fix runs on_fail once, under an ack", async () => {
  const phone = await alerted({ channels: `${NTFY}buttons = ["ack", "fix"]\n`, web: 'on_fail = "restart"' });
  phone.press("ack");
  await phone.next();
  expect(phone.host.attempts).toEqual(["09:00 web 1"]);
  phone.press("fix");
  await phone.next();
  await phone.next();
  expect(phone.host.attempts).toEqual(["09:00 web 1", "09:02 web 2"]);
  expect(phone.news()).toHaveLength(1);
});

test("nothing is polled while no incident is open", async () => {
  const phone = await alerted({ status: "ok" });
  await phone.next();
  expect(phone.polls).toBe(0);
});

test("a poll that hangs does not hold up a new alert", async () => {
  const phone = await alerted({ channels: NTFY });
  let giveUp: (error) => void;
  phone.poll = () => new Promise((_, reject) => (giveUp = reject));
  phone.host.set("failed", "db");
  const run = phone.next();
  await expect
    .poll(() => giveUp && phone.host.accepted.map(({ name }) => name), { timeout: 10_000 })
    .toEqual(["web", "db"]);
  giveUp(new Error("timed out"));
  await run;
});

test("polls that keep failing stop no escalation, and degrade heartbeat until one works", async () => {
  const phone = await alerted();
  const { poll } = phone;
  phone.poll = () => Promise.reject(new Error("HTTP 403"));
  expect([await phone.next(), await phone.next(), await phone.next()]).toEqual([
    [],
    ["09:02 failing web -> boss"],
    ["09:03 failing heartbeat -> alice"],
  ]);
  expect(phone.host.accepted.at(-1)).toMatchObject({
    status: "degraded",
    message: 'cannot read the replies of channel "alice": HTTP 403',
  });
  phone.poll = poll;
  expect(await phone.next()).toEqual(["09:04 recovered heartbeat -> alice"]);
});
