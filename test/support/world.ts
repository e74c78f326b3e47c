import { parseConfig } from "../../src/config/parse.ts";
import { ofKind } from "../../src/core/model/events.ts";
import { emptyState } from "../../src/core/model/state.ts";
import { addNews } from "../../src/core/notify/news.ts";
import { plan } from "../../src/core/notify/plan.ts";
import { tick } from "../../src/engine/run/tick.ts";
import { virtualWorld } from "../../src/engine/simulate/virtual-world.ts";
import { openSession, transact } from "../../src/engine/store-access/session.ts";
import { memoryStore } from "../../src/store/memory-store.ts";
import { formatLocal, fromWall } from "../../src/time/zone.ts";

export const check = (name, keys = "") =>
  `\n[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "true"\n${keys}\n`;
export const channel = (name, keys = "") => `\n[[channels]]\nname = "${name}"\ntype = "console"\n${keys}\n`;

/**
 * The real tick in a virtual world, for timelines. Times are "HH:MM" on the config's clock, and always mean the next
 * such time. What is sent comes back as lines: "09:30 failing web".
 */
export function world(toml: string, start = "2031-04-07 09:00") {
  const load = (text) => parseConfig("/heartbeat.toml", [{ path: "/heartbeat.toml", text }], {});
  let config = load(toml);
  let runs = 0;
  const results = new Map();
  const journal = { notices: [], spans: [] };
  const store = {
    ...memoryStore(emptyState("test")),
    readPast: () => ({ spans: journal.spans }),
    appendLogs({ events }) {
      const [notices, spans] = [ofKind("notice", events), ofKind("span", events)];
      journal.notices.push(...notices.filter(({ channel }) => !channel).map(({ notice }) => notice));
      journal.spans.push(...spans);
    },
  };
  const clock = () => formatLocal(self.now, config.zone).slice(11);

  function probe({ name }) {
    self.probes.push(`${clock()} ${name}`);
    return results.get(name) ?? { status: "ok", message: "ok" };
  }

  function send({ name: channel }, { notices }) {
    const isDown = self.down.has(channel);
    self[isDown ? "refused" : "accepted"].push(...notices.map((notice) => ({ ...notice, channel, at: self.now })));
    return isDown ? { accepted: [], error: "down", rejected: !self.hangs, ...self.refusal } : { accepted: notices };
  }

  async function runAction({ env }) {
    self.attempts.push(`${clock()} ${env.HEARTBEAT_NAME} ${env.HEARTBEAT_ATTEMPT}`);
    return { stdout: "", stderr: "", ...self.actionEnd };
  }

  function present() {
    const virtual = virtualWorld(store, { run: `run-${runs}`, now: self.now, config, probe, send });
    return { ...virtual, act: { ...virtual.act, runAction } };
  }

  const self = {
    get state() {
      return store.peekState();
    },
    now: fromWall(Date.parse(`${start}Z`), config.zone),
    store,
    journal,
    snapshot: () => ({ config, state: self.state, now: self.now }),
    /** Changes the state between runs, as a command would. */
    transact: (change) => transact(openSession(present()), change),
    /** The channels that cannot be reached. */
    down: new Set(),
    /** Whether they then give no answer, in place of a refusal. */
    hangs: false,
    /** More of their answer, such as `wait`. */
    refusal: {},
    probes: [],
    /** Each start of an `on_fail`, as "09:30 web 1", and how they end. */
    attempts: [],
    actionEnd: { ok: true, ending: "exit 0" },
    /** Every notice that a channel accepted, and every one that it did not. */
    accepted: [],
    refused: [],
    /** What probes of these checks find from now on: a status, or a whole result. */
    set(found, ...names) {
      for (const name of names)
        results.set(name, typeof found === "string" ? { status: found, message: found } : found);
      return self;
    },
    edit(text) {
      config = load(text);
      return self;
    },
    news: (name, text, target?) => self.transact((tx) => addNews(tx, tx.state.services.get(name), text, target)),
    /** Why each pending notice is held. */
    held: () => plan(self.snapshot()).map(({ notice, wait }) => `${notice.name}: ${wait?.reason}`),

    /** One run, at the present instant. `change` may replace parts of its world. */
    async run(change = (_world) => ({}), options = {}) {
      runs++;
      const ordinary = present();
      const { sent } = await tick({ ...ordinary, ...change(ordinary) }, options);
      return sent.flatMap(({ channel, accepted }) =>
        accepted.map(
          ({ kind, name }) => `${clock()} ${kind} ${name}${config.channels.length > 1 ? ` -> ${channel}` : ""}`,
        ),
      );
    },

    /** A run each minute from the next on, up to and including that time. */
    async until(time: string) {
      const sent = [];
      do {
        if (runs > 0) self.now += 60_000;
        sent.push(...(await self.run()));
      } while (clock() !== time);
      return sent;
    },
  };
  return self;
}
