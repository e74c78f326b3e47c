/** The host on which a scenario's events happen, between the runs. */
import { formatRecord } from "../../../src/core/model/record.ts";
import { pastOf } from "../../../src/core/report/past.ts";
import { historyOf } from "../../../src/core/report/uptime.ts";
import { readClock } from "../../../src/core/services/clock-steps.ts";
import { withExpectation, withReport } from "../../../src/core/services/job-events.ts";
import { openSession, transact } from "../../../src/engine/store-access/session.ts";
import { peekLatestState } from "../../../src/engine/store-access/snapshot.ts";
import { ConfigError } from "../../../src/text/faults.ts";
import { type OldFault, outside } from "./boundary.ts";
import { CONFIG_PATH, configOf, type Disk, readRecord, storeOf } from "./disk.ts";
import type { Event, Manner } from "./events.ts";
import { allows, type Excuse } from "./excuses.ts";
import type { Run } from "./history.ts";
import { Operator } from "./operator.ts";
import { idOf, inWindow, type Setup, START, toToml } from "./setup.ts";

const JOB = "backup";
const REPORTS = { ok: ["ok"], failed: ["failed"], flaky: ["failed", "failed", "failed", "failed", "ok"] };

/** Under whichever name it has now. */
const storedService = ({ services }, id: string) =>
  [...services.values()].findLast(({ name, unwatchedSince }) => idOf(name) === id && unwatchedSince === undefined);

const timeAddedBy = (event: Event) =>
  event.type === "gap" ? event.length : event.type === "clock step" ? Math.max(0, event.by) : 0;

export class Host {
  now = START;
  withdrawn?: Excuse;
  disk: Disk = { condition: "sound", states: {}, log: [], records: {}, stamps: {} };
  conditions: Record<string, string> = {};
  /** For each trigger, the number in its value. */
  values: Record<string, number> = {};
  agents: Record<string, string> = {};
  hasRun = false;
  loaded;
  operator = new Operator((change) => this.#command(change), storedService);
  #setup: Setup;
  #manners: Record<string, Manner> = {};
  #pageIsUnwritable = false;
  #deadmanRefuses = false;
  #clockError = 0;
  #lastRight = START;
  #lastStep = 0;
  #mutes: Record<string, number> = {};
  /** Their ends if they keep their length through each step back of the clock. */
  #earliestMuteEnds: Record<string, number> = {};
  #guessedMutes = new Set<string>();
  #job = { reportedAt: START, isGarbled: false };

  #fault: OldFault;

  constructor(setup: Setup, fault: OldFault = {}) {
    this.#fault = fault;
    this.#configure(setup);
    this.#runJob();
  }

  /** Lets a tick's time pass and the events happen. Returns the run to come, with nothing done yet. */
  prepare(number: number, planned: Event[]): Run {
    // With no earlier run to go by, a clock in the past is simply the time, and its end a long gap.
    const events = planned
      .filter(({ type }) => this.hasRun || type !== "wrong clock")
      .filter(({ type }) => type !== "emptied state" || this.#canBeEmptied(planned));
    const wasWrong = this.#clockError !== 0;
    this.now += this.#setup.tick - this.#clockError;
    this.#clockError = 0;
    // The job has its turn before the host sleeps or its clock moves.
    for (const event of events) if (event.type === "service") this.conditions[event.id] = event.becomes;
    const results = this.#runJob();
    const serviced = this.operator.serviced(this.now);
    for (const event of events) this.#undergo(event);
    if (events.some(({ type, by }) => type === "clock step" && by < 0) && allows(this, "a hold moves with the clock"))
      this.operator.doubtPeriods();
    const elapsed = events.reduce((sum, event) => sum + timeAddedBy(event), this.#setup.tick);
    // Nothing shows whether time that a wrong clock hid passed before a mute that was set under it, or after.
    if (allows(this, "a hold under a wrong clock"))
      for (const id of this.#guessedMutes) this.#mutes[id] += elapsed - this.#setup.tick;
    if (this.#clockError === 0) this.#guessedMutes.clear();
    // Under a wrong clock nothing shows how much time has passed since it was last right.
    if (this.#clockError === 0) this.#lastRight = this.now;
    const truly = this.now - this.#clockError;
    const earliest = allows(this, "a hold under a wrong clock") ? Math.min(this.#lastRight, truly) : truly;
    const end = truly + this.#setup.scheduler.timeLimit;
    const mutedAt = (ends: Record<string, number>, time: number) => Object.keys(ends).filter((id) => ends[id] > time);
    return {
      number,
      at: this.now,
      elapsed,
      clockError: this.#clockError,
      events: wasWrong ? [{ type: "clock step", by: 0 }, ...events] : events,
      setup: this.#setup,
      disk: this.disk.condition,
      manners: this.#manners,
      lastRight: this.#lastRight,
      deadmanRefuses: this.#deadmanRefuses,
      pageIsUnwritable: this.#pageIsUnwritable,
      muted: mutedAt(this.#mutes, earliest),
      surelyMuted: mutedAt(this.#earliestMuteEnds, end),
      serviced: [
        ...serviced,
        ...this.operator.serviced(earliest),
        ...events.flatMap(({ type, id }) => (type === "maintenance" || type === "deploy" ? [id] : [])),
      ],
      surelyServiced: this.operator.serviced(end, true),
      acked: this.operator.takeAcks(),
      results,
      job: {
        age: this.now - this.#job.reportedAt,
        isGarbled: this.#job.isGarbled,
        wasHeld: this.#wasJobHeld(),
      },
      killed: false,
      saved: false,
      disclosed: [],
      requests: [],
      pings: [],
      actions: [],
      attempts: [],
      wrote: [],
      waitedInLock: false,
      unreadable: 0,
    };
  }

  /** The world as the run gets it. */
  around(world, run: Run) {
    const sound = outside(world, run);
    return { ...sound, ...this.#fault.world?.(sound, run, this) };
  }

  /** So that it is known which run finds it. */
  #canBeEmptied(planned: Event[]) {
    const isSound = this.disk.condition === "sound" && this.disk.states.own !== undefined;
    return isSound && !planned.some(({ type }) => type === "kill" || type === "disk");
  }

  /** How long `report` would say that each service was not ok. */
  reportedTrouble(): Record<string, number> {
    const { log } = this.disk;
    const state = peekLatestState(storeOf({ disk: () => this.disk, locks: 0, wrote: [], unreadable: 0 }));
    const { config } = this.loaded;
    const now = readClock({ config, state }, this.now + this.#setup.scheduler.timeLimit);
    const past = pastOf(log.flatMap(({ events }) => events));
    const history = historyOf({ config, state, now }, past);
    const trouble = {};
    for (const service of history.services) {
      const { failed, degraded } = history.uptime(service, 0, now);
      trouble[idOf(service.name)] = (trouble[idOf(service.name)] ?? 0) + failed + degraded;
    }
    return trouble;
  }

  /** At the time of its report, which a gap or a step of the clock may part from that of the run. */
  #wasJobHeld() {
    const { reportedAt } = this.#job;
    const hasWindow = this.#setup.services.some(({ id, maintenance }) => id === JOB && maintenance);
    return (
      this.#mutes[JOB] > reportedAt ||
      (hasWindow && inWindow(reportedAt)) ||
      this.operator.serviced(reportedAt).includes(JOB)
    );
  }

  #undergo(event: Event) {
    switch (event.type) {
      case "channel":
        this.#manners = { ...this.#manners, [event.name]: event.becomes };
        break;
      case "agent":
        this.agents[event.name] = event.becomes;
        break;
      case "disk":
        this.disk.condition = event.becomes;
        break;
      case "dead-man":
        this.#deadmanRefuses = event.becomes === "refuses";
        break;
      case "status page":
        this.#pageIsUnwritable = event.becomes === "unwritable";
        break;
      case "emptied state":
        this.disk.states.own = "";
        break;
      case "bad record":
        this.disk.records.stranger = event.text;
        break;
      case "edit":
        this.#configure(event.setup);
        break;
      case "mute":
        this.#mute(event.id, event.length);
        break;
      case "ack":
      case "fix":
      case "maintenance":
      case "deploy":
        this.operator.act(event, this.now);
        break;
      case "gap":
        this.now += event.length;
        break;
      case "clock step":
        if (allows(this, "a hold moves with the clock"))
          for (const id of Object.keys(this.#mutes)) this.#earliestMuteEnds[id] += Math.min(0, event.by);
        if (event.by === -this.#lastStep && event.by > 0 && allows(this, "a hold keeps its length"))
          this.#keepLengths(event.by);
        this.#lastStep = event.by;
        this.now += event.by;
        break;
      case "wrong clock":
        this.#clockError = event.by;
        this.now += event.by;
        break;
    }
  }

  /** The clock regains what it lost, so a hold may last for as long as was asked, and not to the time that it named. */
  #keepLengths(step: number) {
    const lastRun = this.now - this.#setup.tick;
    for (const [id, end] of Object.entries(this.#mutes)) if (end > lastRun) this.#mutes[id] += step;
    this.operator.prolongPeriods(lastRun, step);
  }

  #configure(setup: Setup) {
    this.#setup = setup;
    this.loaded = setup.broken
      ? {
          loadStatus: "stale",
          config: this.loaded.config,
          error: new ConfigError([{ at: { path: CONFIG_PATH, line: 1 }, text: "this is not TOML" }]),
        }
      : {
          loadStatus: "valid",
          config: configOf(toToml(this.#fault.setup?.(setup) ?? setup)),
          isLastGood: true,
        };
  }

  /** Stores the job's reports as `exec` does. On a full disk they are lost. */
  #runJob(): Run["results"] {
    if (!this.#setup.services.some(({ id }) => id === JOB) || this.disk.condition !== "sound") return [];
    const condition = this.conditions[JOB] ?? "ok";
    if (condition === "garbled") {
      this.disk.records[JOB] = "{ garbled";
      this.#job.isGarbled = true;
    }
    return (REPORTS[condition] ?? []).map((status) => {
      const before = withExpectation(readRecord(this.disk, JOB).record, {});
      const record = withReport(before, { status, detail: status }, [], this.now);
      this.disk.records[JOB] = formatRecord(JOB, record);
      this.#job = { reportedAt: this.now, isGarbled: false };
      return { id: JOB, status };
    });
  }

  #mute(id: string, length: number) {
    this.#command(({ state, now }) => {
      const service = storedService(state, id);
      if (!service) return;
      service.mute = { since: now, until: now + length };
      this.#mutes[id] = this.#earliestMuteEnds[id] = now + length;
      if (this.#clockError !== 0) this.#guessedMutes.add(id);
    });
  }

  #command(change) {
    if (this.disk.condition !== "sound") return undefined;
    const store = storeOf({ disk: () => this.disk, locks: 0, wrote: [], unreadable: 0 });
    return transact(openSession({ clock: { now: () => this.now }, store, loadConfig: () => this.loaded }), change);
  }
}
