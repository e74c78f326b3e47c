/** One `heartbeat run` on the host: the real tick and the real `deliver`, in a world that notes all that they do. */

import { Refusal } from "../../../src/channels/channel-type.ts";
import { deliver } from "../../../src/channels/deliver.ts";
import { guardedTick } from "../../../src/engine/run/last-resort.ts";
import { virtualWorld } from "../../../src/engine/simulate/virtual-world.ts";
import { describeNotice } from "../../../src/output/message.ts";
import { copyOf, readRecord, storeOf } from "./disk.ts";
import type { Run } from "./history.ts";
import type { Host } from "./host.ts";
import { isBlind } from "./setup.ts";

const ERRORS = {
  404: () => new Refusal("HTTP 404", { permanent: true }),
  503: () => new Refusal("HTTP 503", { permanent: false }),
  "takes one notice": () => new Refusal("HTTP 413", { permanent: true, objection: "size" }),
  "times out": () => new Error("timed out"),
  "arrives unanswered": () => new Error("timed out"),
};

/** How the attempts of `on_fail` go, in turn. The last outlasts any run. */
const ATTEMPTS = [
  { ok: true },
  { ok: false },
  { ok: true, length: 5000 },
  { ok: true },
  { ok: false, length: 120_000 },
];

export async function runOnce(host: Host, run: Run) {
  const process = new Process(host, run);
  const { config } = host.loaded;
  const world = {
    ...virtualWorld(storeOf(process), { run: `run-${run.number}`, now: run.at, config }),
    clock: process.clock,
    isAlive: (identity) => identity === `run-${run.number}` || host.operator.isAlive(identity),
    onStop: (lastAct) => process.onStop(lastAct),
    loadConfig: () => host.loaded,

    async probe(_snapshot, { check: { id } }, agent) {
      if (agent) {
        const { text, error, notCalled } = await agent.ask(agent.prompt);
        if (notCalled) return { result: { status: "ok", message: "no call", inconclusive: true }, duration: 0 };
        return {
          result: { status: error ? "failed" : "ok", message: error ?? "asked", news: text || undefined },
          duration: 0,
        };
      }
      const condition = host.conditions[id] ?? "ok";
      const status = condition === "changing" ? "ok" : condition;
      if (condition === "changing") host.values[id] = run.number + 1;
      const value = status === "ok" ? `value-${host.values[id] ?? 0}.` : undefined;
      const service = run.setup.services.find((one) => one.id === id);
      const proves = status !== "ok" && isBlind(service, run.number) ? "nothing" : undefined;
      process.wait().results.push({ id, status, value });
      if (status === "hangs") await process.death;
      return {
        result: { status: status === "hangs" ? "failed" : status, message: status, value, proves },
        duration: 0,
      };
    },

    send(_config, channel, message) {
      const type = {
        ...channel.type,
        send: async (_keys, part, { warn }) => receive(process.wait(), channel.name, part, warn),
      };
      return deliver({ ...channel, type }, message, { settings: config, env: {}, excerpt: (text) => text });
    },

    act: {
      async runAction({ env }) {
        process.wait().attempts.push(env.HEARTBEAT_NAME);
        const { ok, length } = ATTEMPTS[(run.number + run.attempts.length) % ATTEMPTS.length];
        if (length) await new Promise((resolve) => process.clock.after(length, resolve));
        return { ok, ending: `exit ${ok ? 0 : 1}`, stdout: "", stderr: "" };
      },
      async callAgent({ agent, prompt }) {
        const [words, service = "inbox"] = prompt.match(/^errand-(\w+)\./) ?? [prompt.match(/value-\d+\./g)?.join(" ")];
        const fails = host.agents[agent.id] === "fails";
        process.wait().actions.push({ agent: agent.id, service, fails });
        return fails ? { text: "", error: "the agent failed" } : { text: `Look at ${words}` };
      },
    },

    async publish(_snapshot, failedWrites) {
      if (process.wait().pageIsUnwritable) failedWrites.add("cannot write status_page");
    },

    async pingDeadman(_config, _url, { ok }) {
      process.wait().pings.push(ok ? "success" : "fail");
      if (run.deadmanRefuses) throw new Error("HTTP 404");
    },
  };
  await guardedTick(host.around(world, run)).catch((error) => {
    run.thrown = error;
  });
  run.unreadable = process.unreadable;
  run.ownStatus = readRecord(host.disk, "heartbeat").record?.status;
}

function receive(run: Run, channel: string, message, warn) {
  const manner = run.manners[channel] ?? "accepts";
  const accepted =
    manner === "accepts" ||
    manner === "refuses a recipient" ||
    (manner === "takes one notice" && message.notices.length === 1);
  const notices = message.notices.map((notice) => ({
    ...notice,
    key: `${notice.alias?.host ?? message.host}/${notice.alias?.name ?? notice.name}`,
    text: describeNotice(notice, message),
  }));
  run.requests.push({
    channel,
    manner,
    accepted,
    isAfterPing: run.pings.length > 0,
    arrived: accepted || manner === "arrives unanswered",
    notices,
  });
  if (manner === "refuses a recipient") warn("the server refused gone@example.org");
  if (!accepted) throw ERRORS[manner]();
}

/**
 * A killed process must not get to catch anything, so no error is thrown at it. It goes on to its end, unaware, with
 * a disk and a history of its own that nobody reads.
 */
class Process {
  #announceDeath: () => void;
  now: number;
  locks = 0;
  unreadable = 0;
  wrote: string[];
  death = new Promise<void>((resolve) => {
    this.#announceDeath = resolve;
  });
  #run: Run;
  #disk;
  #callsLeft: number;
  #timeLimit: number;
  #signal: string;
  #lastAct?: () => void;
  #timers: { due: number; action: () => void }[] = [];
  #idle?: NodeJS.Immediate;

  constructor(host: Host, run: Run) {
    this.now = run.at;
    this.wrote = run.wrote;
    this.#run = run;
    this.#disk = host.disk;
    this.#timeLimit = run.setup.scheduler.timeLimit;
    this.#signal = run.setup.scheduler.signal;
    this.#callsLeft = run.events.find(({ type }) => type === "kill")?.call ?? Infinity;
  }

  disk() {
    if (this.#callsLeft-- === 0) this.#die();
    return this.#disk;
  }

  /** A call that takes time. Returns the history to note it in. */
  wait(): Run {
    this.disk();
    this.#run.waitedInLock ||= this.locks > 0;
    return this.#run;
  }

  clock = {
    now: () => this.now,
    stopwatch: () => {
      const start = this.now;
      return () => this.now - start;
    },
    after: (ms: number, action: () => void) => {
      const timer = { due: this.now + ms, action };
      this.#timers.push(timer);
      this.#passWhenIdle();
      return () => {
        this.#timers = this.#timers.filter((other) => other !== timer);
        this.#passWhenIdle();
      };
    },
  };

  /** Time passes only when there is nothing left to do but wait, and then up to the timer that is due first. */
  #passWhenIdle() {
    clearImmediate(this.#idle);
    if (this.#timers.length === 0) return;
    // A pool starts its work one turn of the event loop later.
    this.#idle = setImmediate(() => {
      this.#idle = setImmediate(() => {
        const { due, action } = this.#timers.sort((a, b) => a.due - b.due).shift();
        const limit = this.#run.at + this.#timeLimit;
        this.now = Math.min(due, limit);
        if (this.now === limit) this.#stop();
        this.#passWhenIdle();
        action();
      });
    });
  }

  onStop(lastAct: () => void) {
    this.#lastAct = lastAct;
    return () => (this.#lastAct = undefined);
  }

  #stop() {
    if (this.#signal === "SIGTERM") this.#lastAct?.();
    this.#die();
  }

  #die() {
    this.#run.killed = true;
    this.#run = { ...this.#run, results: [], requests: [], pings: [], actions: [], attempts: [] };
    this.#disk = copyOf(this.#disk);
    this.#announceDeath();
  }
}
