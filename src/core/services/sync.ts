/** Keeps the state's list of services in step with the config. */

import { elapsed, MINUTE } from "../../time/duration.ts";
import { type CheckConfig, isOurs } from "../model/config.ts";
import { logSpans } from "../model/events.ts";
import { type CheckState, recordNameOf, type Service } from "../model/service.ts";
import { type Transaction, tickOf } from "../model/snapshot.ts";
import { describeValues } from "../model/trigger.ts";
import { followChannels } from "../notify/follow-channels.ts";
import { addNews, rerouteNews, unreadNews } from "../notify/news.ts";
import { openAlert } from "../notify/subscription.ts";
import { isEnabled } from "../schedule/due.ts";
import { abandonIncident } from "./observe.ts";

/** What the record files must follow. */
interface ServiceChanges {
  removed: string[];
  /** Checks whose record names another next time now, or stood under another name. */
  changed: CheckConfig[];
}

export function syncServices(tx: Transaction): ServiceChanges {
  const { config, state } = tx;
  const changes: ServiceChanges = { removed: [], changed: [] };
  followChannels(tx);
  for (const service of state.services.values()) {
    const check = config.checks.get(service.id);
    if (!service.check || (!check && !isOurs(config, service))) continue;
    if (service.check.enabled === check?.enabled) service.check.enabled = undefined;
    const watched = check && isEnabled(tx, check);
    if (service.unwatchedSince === undefined && (!watched || recordNameOf(check) !== recordNameOf(service)))
      changes.removed.push(recordNameOf(service));
    if (!watched) unwatch(tx, service, check ? "it was turned off" : "it was removed from the config");
    if (!check) Object.assign(service, { formerCheck: service.check, check: undefined });
  }
  for (const check of config.checks.values()) {
    const { service, own } = enrol(tx, check);
    if (isEnabled(tx, check)) watch(tx, check.id, check.name);
    else service.unwatchedSince ??= tx.now;
    arm(tx, check, own);
    if (own.fingerprint === check.fingerprint) continue;
    // Whatever is being probed now is no longer this check.
    if (!own.fingerprint.endsWith(check.likeness)) own.claim = undefined;
    own.fingerprint = check.fingerprint;
    changes.changed.push(check);
  }
  rerouteNews(tx);
  endSubscriptions(tx);
  return changes;
}

/** Notes since when a check has waited for its schedule: since it was added, turned on, or given that schedule. */
function arm(tx: Transaction, check: CheckConfig, own: CheckState): void {
  const { schedule, waitsForSchedule } = check;
  if (schedule === undefined || !waitsForSchedule || !isEnabled(tx, check)) own.armed = undefined;
  else if (own.armed?.schedule !== schedule) {
    // The edit may have come at any time since the last run, and so before a time that has just passed.
    const { lastRun = 0 } = tx.state;
    const edited = elapsed(lastRun, tx.now) <= tickOf(tx) + MINUTE ? lastRun : tx.now - (tx.now % MINUTE) - 1;
    own.armed = { schedule, since: own.armed ? edited : (own.startedAt ?? edited) };
  }
}

export function enrol(tx: Transaction, check: CheckConfig): { service: Service; own: CheckState } {
  const service = serviceOf(tx, check.id, check.name);
  service.name = check.name;
  service.configPath = tx.config.path;
  service.configId = check.configId;
  service.recordName = check.recordName;
  service.check ??= service.formerCheck ?? { fingerprint: check.fingerprint };
  service.formerCheck = undefined;
  return { service, own: service.check };
}

export function serviceOf({ state, now }: Transaction, id: string, name = id): Service {
  const service = state.services.get(id) ?? { id, name, watchedSince: now, recent: "", subscriptions: [] };
  state.services.set(id, service);
  return service;
}

export function watch(tx: Transaction, id: string, name = id): Service {
  const service = serviceOf(tx, id, name);
  const since = service.unwatchedSince;
  if (since !== undefined)
    logSpans(tx, [{ service: id, name, status: "unwatched", since, until: tx.now, message: "" }]);
  service.unwatchedSince = undefined;
  return service;
}

export function unwatch(tx: Transaction, service: Service, why: string): void {
  if (service.unwatchedSince !== undefined) return;
  abandonIncident(tx, service, why);
  const { check, streak } = service;
  // A check goes on counting towards `fail_after` when it is back. A job's runs are counted again from its record.
  if (check && streak && streak.status !== "ok") check.badBefore = streak.count;
  if (!check) service.tally = undefined;
  Object.assign(service, { unwatchedSince: tx.now, streak: undefined, seen: undefined, items: undefined });
  const stale = { claim: undefined, wake: undefined, pending: undefined, startedAt: undefined, last: undefined };
  if (check) Object.assign(check, stale);
  if (!check?.trigger?.held) return;
  const { held, heldFor = [], ...memory } = check.trigger;
  check.trigger = memory;
  for (const channel of heldFor) addNews(tx, service, unreadNews(why, describeValues(held)), channel);
}

/** A service that is gone keeps its subscriptions until every channel has had its last notice. */
function endSubscriptions(tx: Transaction): void {
  const { config, state } = tx;
  for (const service of state.services.values()) {
    if (service.check || service.unwatchedSince === undefined || !isOurs(config, service)) continue;
    const owesWord = service.subscriptions
      .filter(({ channel }) => config.channels.some(({ name }) => name === channel))
      .some((subscription) => subscription.missed ?? openAlert(subscription));
    if (!owesWord) service.subscriptions = [];
  }
}
