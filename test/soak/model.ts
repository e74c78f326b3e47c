// The alert rules as the manual states them, sharing no code with src. Where the manual leaves a choice, a notice is
// optional, and its kind ends in "?". What heartbeat says of itself counts only as a sign of a channel's health.

import { readClock } from "../support/wall-clock.ts";
import { followActions } from "./model/actions.ts";
import { followChannels, newChannels } from "./model/channels.ts";
import { followChecks, newChecks } from "./model/checks.ts";
import { takeAcks } from "./model/escalation.ts";
import { newsDesk } from "./model/news.ts";
import { pager } from "./model/pagers.ts";
import { reader } from "./model/people.ts";
import { ZONE } from "./model/setup.ts";
import { afterStep } from "./model/time.ts";

export function model(settings) {
  const [checks, channels] = [newChecks(), newChannels()];
  const news = newsDesk(checks, channels);
  const listeners = checks.flatMap((check) =>
    channels.map((channel) => ({
      check,
      channel,
      follow: channel.style === "people" ? reader(check, channel, settings) : pager(check, channel, settings),
    })),
  );

  let lastRun: number;

  /** Follows one run: what it probed, with each status, and what it tried to send. Returns where it went wrong. */
  return function follow(seen) {
    const faults = [];
    const clock = readClock(seen.now, ZONE);
    const moved = afterStep(lastRun, seen.now);
    lastRun = seen.now;
    for (const mute of seen.mutes.values()) Object.assign(mute, { since: moved(mute.since), until: moved(mute.until) });
    const run = { ...seen, clock, moved, fault: (text) => faults.push(`${clock.text}: ${text}`) };
    news.prepare(run);
    takeAcks(checks, run);
    followChecks(checks, run);
    followActions(checks, run);
    followChannels(channels, run);
    news.follow(run);
    const alerts = run.tried.filter(({ kind }) => kind !== "news");
    for (const { check, channel, follow } of listeners) {
      const own = alerts.filter((notice) => notice.name === check.name && notice.channel === channel.name);
      follow(
        own.map(({ kind }) => kind),
        run,
      );
    }
    return faults;
  };
}
