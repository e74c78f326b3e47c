/** Gathers what is known of each service, and classifies it. */

import type { Check } from "../../config/model.ts";
import { byHost, remoteRows } from "../../core/hosts/rows.ts";
import { SELF } from "../../core/model/config.ts";
import { THRESHOLDS } from "../../core/model/record.ts";
import { tickOf } from "../../core/model/snapshot.ts";
import { isEnabled, isSpent, nextDue, stateOf } from "../../core/schedule/due.ts";
import { recordOf } from "../../core/services/claims.ts";
import { CLASSES, classify, type Row, type Timing } from "../../core/services/classify.ts";
import { latestGap } from "../../core/services/coverage.ts";
import type { Reading } from "../../store/records.ts";
import { excerpter, MESSAGE_LENGTH } from "../store-access/clean.ts";
import type { StoreTransaction } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

/** Every service, problems first. On a hub, that is within each host. */
export function classifyRecords(snapshot: StoreSnapshot): Row[] {
  const { config, store, now } = snapshot;
  const { thresholds, error } = store.readThresholds();
  const checks = new Map([...config.checks.values()].map((check) => [check.name, check]));
  const hasBeenDue = [...checks.values()].filter(
    (check) => isEnabled(snapshot, check) && (stateOf(snapshot, check)?.last ?? nextDue(snapshot, check) <= now),
  );
  const names = new Set([
    ...store.listRecords(),
    ...config.jobs.keys(),
    ...thresholds.keys(),
    ...hasBeenDue.map(({ name }) => name),
  ]);
  for (const { name, recordName } of checks.values()) if (recordName && names.delete(recordName)) names.add(name);
  const timing = timingOf(snapshot);
  // Records can be read with no config or no state. Then they alone know the tick.
  const knowsTick = config.tick !== undefined || (!config.suspended && snapshot.state.lastRun !== undefined);
  const ownTick = knowsTick ? timing.tick : store.readRecord(SELF).record?.tick;

  const rows = [...names].flatMap((name) => {
    const check = checks.get(name);
    if (check && (!isEnabled(snapshot, check) || isSpent(snapshot, check))) return [];
    const reading = store.readRecord(check?.recordName ?? name);
    const tick = ownTick ?? reading.record?.tick ?? timing.tick;
    const row = judge(snapshot, name, reading, thresholds, { ...timing, tick }, check);
    if (row.class !== "never_seen") return [row];
    // Until a run has noted since when a job is expected, it would never become due.
    const isAwaited = !row.overdue && name !== SELF && snapshot.state.services.has(name);
    return [check ? { ...row, reason: "has not run yet" } : { ...row, isAwaited }];
  });
  const byName = rows
    .concat(brokenThresholds(snapshot, error), remoteRows(snapshot))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return byHost(CLASSES.flatMap((found) => byName.filter((row) => row.class === found)));
}

/** From the state alone. Absent where `classifyRecords` has no result of it either. */
export function classifyCheck(snapshot: StoreSnapshot, check: Check): Row | undefined {
  const record = recordOf(snapshot, check);
  return record && judge(snapshot, check.name, { record }, new Map(), timingOf(snapshot), check);
}

/** Jobs and other writers: the services that a run knows only by their records. It notes the thresholds in the state. */
export function classifyJobs(tx: StoreTransaction): Row[] {
  const { config, state, store } = tx;
  const { thresholds: read, error } = store.readThresholds();
  const thresholds = error === undefined ? read : new Map([...(state.thresholds ?? []), ...read]);
  state.thresholds = thresholds.size > 0 ? [...thresholds] : undefined;

  const names = new Set([...store.listRecords(), ...config.jobs.keys(), ...thresholds.keys()]);
  names.delete(SELF);
  for (const { name, check } of state.services.values()) if (check) names.delete(name);
  const timing = { ...timingOf(tx), gap: state.gap };
  const rows = [...names].flatMap((name) => {
    const reading = store.readRecord(name);
    // The record of a removed check, or of one whose state was lost, is not a job's. `tick` is tested too, since any
    // program may write "kind".
    const isLeftOver = reading.record?.kind === "check" && reading.record.tick !== undefined;
    if (isLeftOver && !config.jobs.has(name)) return [];
    return [judge(tx, name, isLeftOver ? {} : reading, thresholds, timing)];
  });
  return [...rows, ...brokenThresholds(tx, error)];
}

function timingOf(snapshot: StoreSnapshot): Timing {
  const { config, state, now } = snapshot;
  const { setBack, wrongClock } = state;
  return { now, zone: config.zone, tick: tickOf(snapshot), gap: latestGap(snapshot), setBack, wrongClock };
}

function judge(
  snapshot: StoreSnapshot,
  name: string,
  { record: written, error, dead }: Reading,
  thresholds: Map<string, number>,
  timing: Timing,
  check?: Check,
): Row {
  const { config, state } = snapshot;
  const excerpt = excerpter(config);
  const record = written && {
    ...written,
    detail: excerpt(written.detail, MESSAGE_LENGTH),
    status: written.status === "ok" ? "ok" : excerpt(written.status, 40),
    streaks: written.streaks?.map((streak) => ({ ...streak, detail: excerpt(streak.detail, MESSAGE_LENGTH) })),
    unreadableTime: written.unreadableTime && excerpt(written.unreadableTime, 40),
  };
  const [job, threshold] = [config.jobs.get(name), thresholds.get(name)];
  const expectedSince = state.services.get(name)?.watchedSince;
  const busyUntil = check && stateOf(snapshot, check)?.claim?.deadline;
  return classify({ name, record, error, dead, job, threshold, expectedSince, busyUntil }, timing);
}

function brokenThresholds(snapshot: StoreSnapshot, error: string | undefined): Row[] {
  return error === undefined ? [] : [classify({ name: THRESHOLDS, error }, timingOf(snapshot))];
}
