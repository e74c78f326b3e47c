import { onTestFinished, vi } from "vitest";
import { realWorld } from "../../src/engine/run/real-world.ts";
import { tick } from "../../src/engine/run/tick.ts";
import { scratchHome } from "./home.ts";

/**
 * Whole runs in this process, with real probes and a real store, under a clock that the test sets. Only the agent and
 * the channels are stand-ins. Times are minutes after `start`; what is sent comes back as lines, "news web -> chat".
 */
export function live(toml: string, start = "2031-04-07T09:00:00Z") {
  const home = scratchHome(toml);
  for (const [name, value] of Object.entries(home.env)) vi.stubEnv(name, value);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(start) });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const place = { config: home.path("heartbeat.toml"), dir: home.dir };
  const underWay = new Set();
  let runs = 0;

  async function callAgent({ prompt, agent }) {
    self.prompts.push(prompt);
    const answer = await self.agent(prompt, agent.id);
    return typeof answer === "string" ? { text: answer } : answer;
  }

  async function send(_config, { name: channel }, { notices }) {
    if (self.down.has(channel)) return { accepted: [], error: "down", rejected: true };
    self.accepted.push(...notices.map((notice) => ({ ...notice, channel, at: Date.now() })));
    return { accepted: notices };
  }

  const self = {
    home,
    place,
    /** Gives the text of a reply, or a whole one. */
    agent: (_prompt, _id?): unknown => "HEARTBEAT_OK",
    prompts: [],
    accepted: [],
    down: new Set(),
    news: () => self.accepted.filter(({ kind }) => kind === "news").map(({ message }) => message),
    /** Options for a CLI whose clock shows the same time. */
    clock: () => ({ at: Date.now() }),
    setClock: (minutes: number) => void vi.setSystemTime(Date.parse(start) + minutes * 60_000),
    /** One run at each of these times. */
    async runs(...minutes: number[]) {
      const before = self.accepted.length;
      for (const at of minutes) {
        self.setClock(at);
        const world = realWorld(place);
        const run = `run-${++runs}`;
        underWay.add(run);
        const own = { identity: () => run, isAlive: (other) => underWay.has(other) };
        await tick({ ...world, ...own, send, act: { ...world.act, callAgent } });
        underWay.delete(run);
      }
      const to = (channel) => (channel === "console" ? "" : ` -> ${channel}`);
      return self.accepted.slice(before).map(({ kind, name, channel }) => `${kind} ${name}${to(channel)}`);
    },
  };
  return self;
}

export const range = (first: number, last: number, step = 1) =>
  Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
