/**
 * The plan: what each channel is owed, and why the rest waits. It changes nothing. `run`, `simulate`, `status` and
 * `explain` all ask it, so they cannot disagree.
 */
import { reportAction, reportNotActing } from "../incidents/actions.ts";
import { holdOn, servicesHeldBy } from "../incidents/holds.ts";
import { knownAfterAlert } from "../incidents/items.ts";
import { type ChannelConfig, isOurs, policyOf } from "../model/config.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { channelWait } from "./channels.ts";
import { decide } from "./decide.ts";
import { reachableChannels } from "./farewell.ts";
import { asOfNow, isNewsFor } from "./news.ts";
import type { PlannedNotice } from "./planned.ts";
import { subscriptionOf } from "./subscription.ts";

/**
 * `run` names the run that asks. Without it, this is the plan of a run that would start now. A notice that `canSend`
 * refuses is left out before `channelWait` is asked, or it would cause one post after another to Alertmanager.
 */
export function plan(snapshot: Snapshot, run?: string, canSend = (_one: PlannedNotice) => true): PlannedNotice[] {
  return reachableChannels(snapshot.config).flatMap((channel) => {
    const planned = [...planIncidents(snapshot, channel), ...planNews(snapshot, channel)].filter(canSend);
    const ready = planned.filter(isReady);
    const wait = ready.length > 0 ? channelWait(snapshot, channel, ready, run) : undefined;
    for (const one of ready) one.wait = wait;
    return planned;
  });
}

/** Whether it is to be sent now. */
export function isReady({ wait, silent }: PlannedNotice): boolean {
  return !wait && !silent;
}

function planIncidents(snapshot: Snapshot, channel: ChannelConfig): PlannedNotice[] {
  const heldBy = servicesHeldBy(snapshot, channel);
  const planned: PlannedNotice[] = [];
  for (const service of snapshot.state.services.values()) {
    if ((!service.incident && service.subscriptions.length === 0) || !isOurs(snapshot.config, service)) continue;
    const holding = heldBy.get(service.id);
    const heldNotes = holding ? notesOf(snapshot, new Set(holding)) : [];
    const { action, note = service.remote?.note } = policyOf(snapshot.config, service.id);
    const subscription = subscriptionOf(service, channel.name);
    for (const decided of decide(snapshot, service, channel).notices) {
      if (decided.about) decided.items = knownAfterAlert(service, subscription.lastAlert);
      if (subscription.alias) decided.notice.alias = subscription.alias;
      planned.push({ ...decided, service, channel: channel.name });
      if (decided.role === "ack") continue;
      if (holding && decided.about) decided.notice.holding = [...holding];
      if (action) decided.notice.action = reportAction(snapshot, service, decided.notice, subscription.lastAlert);
      const notActing = action && reportNotActing(service, action, decided.notice);
      if (notActing) decided.notice.notActing = notActing;
      if (heldNotes.length > 0 && decided.about) decided.notice.heldNotes = heldNotes;
      if (note) decided.notice.note = note;
    }
  }
  return planned;
}

function notesOf({ config, state }: Snapshot, names: Set<string>): { name: string; note: string }[] {
  return [...state.services.values()].flatMap(({ id, name, remote }) => {
    const note = names.has(name) && (remote ?? policyOf(config, id)).note;
    return note ? [{ name, note }] : [];
  });
}

function planNews(snapshot: Snapshot, channel: ChannelConfig): PlannedNotice[] {
  return snapshot.state.news.flatMap((news) => {
    const { service: id, outdated } = news;
    const notice = asOfNow(snapshot, news);
    const service = snapshot.state.services.get(id);
    if (!service || !isOurs(snapshot.config, service) || !isNewsFor(news, service, channel.name)) return [];
    const wait = news.isAnswer ? undefined : holdOn(snapshot, service, channel);
    // What an earlier run has saved keeps its id, so it cannot be taken for what each run finds anew.
    const isSaved = notice.since < (snapshot.state.lastRun ?? 0);
    const identity = outdated?.news ?? (isSaved ? notice.id : undefined);
    return [{ role: "news", service, channel: channel.name, notice, wait, identity }];
  });
}
