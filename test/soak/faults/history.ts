/** All that the rules may look at: what was so, and what came out of heartbeat. Nothing here is read from its state. */
import type { Notice } from "../../../src/core/model/notice.ts";
import { MINUTE } from "../../../src/time/duration.ts";
import type { DiskCondition, Event, Manner } from "./events.ts";
import { allows } from "./excuses.ts";
import { type ChannelSetup, inWindow, isReadByPeople, type ServiceSetup, type Setup } from "./setup.ts";

export interface Run {
  number: number;
  /** By the host's clock. */
  at: number;
  /** The time since the run before. A step ahead counts, as nothing tells it from a gap, and a step back does not. */
  elapsed: number;
  /** How far that is off, for this run alone. */
  clockError: number;
  /** What happened since the run before. */
  events: Event[];
  setup: Setup;
  disk: DiskCondition;
  manners: Record<string, Manner>;
  pageIsUnwritable: boolean;
  deadmanRefuses: boolean;
  /** When the clock was last right. */
  lastRight: number;
  /** The services that may be muted, and those that surely are until the run's end. */
  muted: string[];
  surelyMuted: string[];
  /** The services that may have been in a one-off maintenance since the run before, and those that surely are now. */
  serviced: string[];
  surelyServiced: string[];
  /** The status of each incident that was acknowledged since the run before. */
  acked: Record<string, string>;
  /** The reports that jobs have stored since the run before, and then what its probes found. */
  results: { id: string; status: "ok" | "degraded" | "failed" | "hangs"; value?: string }[];
  /** The time since the job's last stored report, whether its record has been garbled since, and whether it ran in a mute. */
  job: { age: number; isGarbled: boolean; wasHeld: boolean };
  killed: boolean;
  /** Whether it left a new state, in any place. */
  saved: boolean;

  requests: Request[];
  pings: ("success" | "fail")[];
  /** The calls to an agent that it started. */
  actions: { agent: string; service: string; fails: boolean }[];
  /** The services whose `on_fail` it started. */
  attempts: string[];
  /** All that it handed to the agent and to `deadman_url`. */
  disclosed: string[];
  /** What the record of the service "heartbeat" says afterwards. */
  ownStatus?: string;
  /** After the last run: for how long the log says that each service was not ok. */
  reportedTrouble?: Record<string, number>;
  wrote: string[];
  waitedInLock: boolean;
  unreadable: number;
  thrown?: Error;
  /** The excuse that a test has taken from the judge. */
  withdrawn?: string;
}

/** One request to a channel. */
export interface Request {
  channel: string;
  manner: Manner;
  arrived: boolean;
  accepted: boolean;
  isAfterPing: boolean;
  /** `key` is what a pager files it under, and `text` what a person reads. */
  notices: (Notice & { key: string; text: string })[];
}

/** Whether all that the run learnt is sure to reach the next. */
export const isRemembered = (run: Run) => !run.killed && run.disk !== "all full";

/** Killed at any moment, and not by its scheduler after it has had its time. */
export const wasCutShort = (run: Run) => run.killed && had(run, "kill");

/** What the clock would show, were it not wrong for this run. */
export const trueTime = ({ at, clockError }: Run) => at - clockError;

export const had = (run: Run, ...types: Event["type"][]) => run.events.some(({ type }) => types.includes(type));

/** How far the clock has stepped back since the run before. */
export const stepBackOf = ({ events }: Run) =>
  events.reduce((sum, event) => sum + (event.type === "clock step" ? Math.max(0, -event.by) : 0), 0);

export const stepAheadOf = ({ events }: Run) =>
  events.reduce((sum, event) => sum + (event.type === "clock step" ? Math.max(0, event.by) : 0), 0);

/** The channels whose name and address have both changed since the state was saved. Nothing shows them to be the same. */
export function unrecognised(runs: Run[], run: Run) {
  const { channels } = (runs.slice(0, run.number).findLast(({ saved }) => saved) ?? run).setup;
  return run.setup.channels.filter(
    ({ isRenamed, lostAddress }, index) =>
      lostAddress && !isRenamed !== !channels[index].isRenamed && allows(run, "a channel cannot be recognised"),
  );
}

/** Runs are dated by their start and take up to 40 s, and a notice gives whole minutes. */
export const PRECISION = MINUTE;

export const mayBeServiced = (run: Run, { id, maintenance }: ServiceSetup) =>
  (maintenance && inWindow(run.at)) || run.serviced.includes(id);

export const isAlert = ({ kind }: Notice) => kind === "failing" || kind === "reminder" || kind === "flapping";

export const isAboutStatus = ({ kind }: Notice) => kind !== "news" && kind !== "acknowledged";

export const isQuiet = (run: Run, { urgent, removed }: ServiceSetup, { quietHours }: ChannelSetup) =>
  (quietHours ?? run.setup.quietHours) && (!urgent || removed) && inWindow(run.at);

/**
 * The runs that an alert can tell of. A pager has no `missed`, so a failure that no run saw open, or that quiet hours
 * held, reaches it as a late trigger. That can tell of all runs since the pager last took one.
 */
export function runsToldOf<R extends Run>(runs: R[], run: R, notice: Notice, service: ServiceSetup, to: ChannelSetup) {
  if (isReadByPeople(to) || !notice.id.endsWith(".late") || !allows(run, "a late trigger")) return [run];
  const wasPaged = (one: R) =>
    arrivals(one).some(
      (told) =>
        told.settled && told.channel.name === to.name && told.notice.name === notice.name && isAlert(told.notice),
    );
  const since = runs.slice(Math.max(0, runs.slice(0, run.number).findLastIndex(wasPaged)), run.number + 1);
  return since.filter((one) => one === run || service.kind === "job" || isQuiet(one, service, to));
}

/** What is wrong with heartbeat itself, apart from what channels answer. */
export function ownFaults({ disk, setup, pageIsUnwritable, events }: Run): string[] {
  return [
    events.some(({ type }) => type === "emptied state") && "the state was corrupt",
    disk !== "sound" && "the state cannot be saved",
    setup.broken && "the config is broken",
    pageIsUnwritable && "the status page cannot be written",
    ...setup.channels.map(({ name, lostAddress }) => lostAddress && `${name} has no address`),
  ].filter(Boolean);
}

/** The notices that reached a channel in this run. One that is `settled` was accepted, and the run could note that. */
export function arrivals(run: Run) {
  return run.requests
    .filter(({ arrived }) => arrived)
    .flatMap(({ channel, notices, accepted }) =>
      notices.map((notice) => ({
        notice,
        channel: run.setup.channels.find(({ name }) => name === channel),
        settled: accepted && isRemembered(run),
        isInDoubt: !accepted || wasCutShort(run),
      })),
    );
}
