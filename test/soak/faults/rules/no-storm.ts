/**
 * Messages about unchanged trouble are paced, also from a fallback. Delivery is at least once, so a notice counts from
 * when it was accepted by a run that lived, and had somewhere to note that.
 */
import type { Notice } from "../../../../src/core/model/notice.ts";
import { allows } from "../excuses.ts";
import { arrivals, had, isAboutStatus, isAlert, ownFaults, unrecognised, wasCutShort } from "../history.ts";
import { cooldownOf, idOf, isOffDuty, isReadByPeople } from "../setup.ts";
import { ABANDONMENTS, type Moment, mayBeOverdue } from "../truth.ts";
import { leftInPeace } from "./left-in-peace.ts";

export function* noStorm(runs: Moment[]) {
  yield* leftInPeace(runs);
  yield* stampsPace(runs);
  const said = new Map();
  /** After a step of the clock, other trouble can begin at the same time of day. */
  let steps = 0;
  const givenUp = new Set<string>();
  const ackEnds = new Set<string>();
  const ackedPages = new Set<string>();
  const newsTold = new Set<string>();
  /** A channel that refuses, or runs that are killed, can change heartbeat's own trouble too. */
  let hasOtherFaults = false;
  for (const run of runs) {
    hasOtherFaults ||= run.killed || run.deadmanRefuses || run.requests.some(({ manner }) => manner !== "accepts");
    if (had(run, "clock step") && allows(run, "it failed anew")) steps++;
    for (const { name } of unrecognised(runs, run))
      for (const key of said.keys()) if (key.startsWith(`${name} `)) said.delete(key);
    const hasNoMemory = run.disk === "all full" && allows(run, "nothing can be saved");
    for (const { notice, channel, isInDoubt } of arrivals(run)) {
      const settled = !hasNoMemory && !(isInDoubt && allows(run, "delivery is in doubt"));
      const standing = run.truth[idOf(notice.name)];
      if (!standing || (channel.type === "alertmanager" && allows(run, "Alertmanager forgets"))) continue;
      const again = { run, text: `${channel.name} was told again: "${notice.text}"` };
      const page = `${channel.name} ${standing.service.id}`;
      if (notice.kind === "acknowledged" && !isReadByPeople(channel)) ackedPages.add(page);
      // A page that has lost its acknowledgement is made anew, once.
      const isPagedAnew = isAlert(notice) && ackedPages.has(page) && !standing.isAcked;
      if (isPagedAnew && settled) ackedPages.delete(page);
      if (!isAboutStatus(notice)) {
        if (newsTold.has(`${channel.name} ${notice.id}`)) yield again;
        if (settled) newsTold.add(`${channel.name} ${notice.id}`);
        continue;
      }
      const { service } = standing;
      const subject = isReadByPeople(channel) ? service.id : notice.key;
      const key = `${channel.name} ${subject} ${notice.kind === "missed" && [notice.since, steps]}`;
      const last = said.get(key);
      if (settled || !last) said.set(key, settled ? { notice, run } : undefined);
      else if (!saysTheSame(last.notice, notice)) said.delete(key);
      if (!last || hasNoMemory || (isPagedAnew && allows(run, "a page lost its ack"))) continue;
      if (service.kind === "self" && allows(run, "its own trouble changed")) {
        const since = runs.slice(last.run.number, run.number + 1);
        const finishedIn = since.findIndex(({ killed }) => !killed);
        const stallsAgain =
          finishedIn >= 0 && since.slice(finishedIn).filter(({ killed }) => killed).length >= ABANDONMENTS;
        const pingFailsAgain = since.some(({ pings, deadmanRefuses }) => pings.length > 0 && !deadmanRefuses);
        const hasChanged =
          (pingFailsAgain && notice.message.includes("new: cannot ping")) ||
          since.some((one) => `${ownFaults(one)}` !== `${ownFaults(last.run)}`) ||
          (stallsAgain && notice.message.includes("new: runs do not finish") && allows(run, "its runs stall again"));
        // A page is written after the first alerts have gone, so one run can find two faults in turn.
        if (hasChanged || ((hasOtherFaults || run === last.run) && notice.message !== last.notice.message)) continue;
      }
      const startOf = ({ since, failedSince }: Notice) =>
        isReadByPeople(channel) || !allows(run, "a page failed anew") ? since : (failedSince ?? since);
      const isNewIncident = startOf(notice) !== startOf(last.notice) && standing.changedIn > last.run.number;
      if (isNewIncident && allows(run, "it failed anew")) continue;
      // That on_fail has given up is a change, once an incident.
      const incident = `${key} ${notice.id.split(".")[0]}`;
      if (notice.action?.gaveUpAt && !givenUp.has(incident) && allows(run, "on_fail gave up")) {
        if (settled) givenUp.add(incident);
        continue;
      }
      if (notice.kind === "reminder") {
        const since = runs.slice(last.run.number, run.number + 1);
        const wasOffDuty = since.some(
          (one) =>
            isOffDuty(one.setup, channel, one.at) ||
            (run.setup.rota && (one.elapsed > run.setup.rota.every || had(one, "clock step", "wrong clock"))),
        );
        if (wasOffDuty && run.setup.rota.channels.includes(channel.name) && allows(run, "a handover")) continue;
        const end = `${key} ${notice.ack?.until}`;
        if (notice.ack && !standing.isAcked && !ackEnds.has(end) && allows(run, "an ack ran out")) {
          if (settled) ackEnds.add(end);
          continue;
        }
      }
      const isSilence = ({ message }) => message.includes("no report for");
      const hasStopped = service.kind === "job" && mayBeOverdue(run) && isSilence(notice);
      const hasReported = runs
        .slice(last.run.number + 1, run.number + 1)
        .some(({ results }) => results.some(({ id }) => id === service.id));
      if (hasStopped && (hasReported || !isSilence(last.notice)) && allows(run, "a failed job stopped")) continue;
      const isReminder = isReadByPeople(channel) && isAlert(notice);
      const passed = runs.slice(last.run.number + 1, run.number + 1).reduce((sum, { elapsed }) => sum + elapsed, 0);
      const isDue = passed >= cooldownOf(service);
      if (saysTheSame(last.notice, notice) && !(isReminder && isDue)) yield again;
    }
    // A notice that replaces a page is two requests, and the resolve may have arrived without the trigger.
    for (const { channel, notices, accepted } of run.requests)
      if ((!accepted || wasCutShort(run)) && allows(run, "delivery is in doubt"))
        for (const { replaces, key } of notices) if (replaces) said.delete(`${channel} ${key} false`);
    // A run notes that before it sends, so its death leaves the same doubt about each page whose trouble it saw change.
    for (const [key, last] of wasCutShort(run) && allows(run, "delivery is in doubt") ? said : []) {
      const isPage = last && key.includes(` ${last.notice.key} `) && isAlert(last.notice);
      if (isPage && run.truth[idOf(last.notice.name)].changedIn === run.number) said.delete(key);
    }
  }
}

const saysTheSame = (a: Notice, b: Notice) => isAlert(a) === isAlert(b) && a.status === b.status;

/** With no state anywhere, a run still does not repeat what the run just before it got through. */
function* stampsPace(runs: Moment[]) {
  const alertsOf = (run: Moment) =>
    arrivals(run).filter(({ notice, channel }) => isAlert(notice) && channel.type !== "alertmanager");
  for (const [index, run] of runs.slice(1).entries()) {
    const before = runs[index];
    if (
      run.events.length > 0 ||
      run.disk !== "all full" ||
      (wasCutShort(before) && allows(run, "delivery is in doubt")) ||
      run.at < before.at
    )
      continue;
    const taken = alertsOf(before).filter(({ channel }) => (before.manners[channel.name] ?? "accepts") === "accepts");
    for (const { notice, channel } of alertsOf(run)) {
      const service = run.truth[idOf(notice.name)]?.service;
      const isRepeat = taken.some(
        (one) =>
          one.channel.name === channel.name && one.notice.name === notice.name && one.notice.message === notice.message,
      );
      if (service && isRepeat && run.at - before.at < cooldownOf(service))
        yield { run, text: `${channel.name} was told again with no state: "${notice.text}"` };
    }
  }
}
