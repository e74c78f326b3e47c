/** The foot of the status screen: every reason why you might not hear of something, and what the agents have cost. */

import { ackOn } from "../core/incidents/acks.ts";
import { actionStatus } from "../core/incidents/actions.ts";
import type { Mute } from "../core/model/service.ts";
import type { AgentUsage, Overview } from "../core/report/overview.ts";
import { groupBy } from "../text/group.ts";
import { listSome, plural } from "../text/text.ts";
import { describeAck } from "./ack.ts";
import { formatCost } from "./cost.ts";
import { describePeriod } from "./maintenance.ts";
import type { Style } from "./style.ts";
import { formatTime } from "./times.ts";
import { describeWait, NEXT_RUN } from "./waits.ts";
import { shown, wrap } from "./width.ts";

type Remark = readonly [names: string, words: string];

const LABEL_WIDTH = 13;
const MOST_NAMES = 8;
const MOST_NOTES = 6;
const MOST_LINES = 4;

export function renderNotes(overview: Overview, style: Style, width: number): string[] {
  const names = (all: string[]): string[] => (all.length > 0 ? [listSome(all, MOST_NAMES)] : []);
  const sections: [label: string, colour: Style, notes: string[]][] = [
    ["Not running", style.red, notRunning(overview)],
    ["Undelivered", style.red, undelivered(overview)],
    ["Acted on", style.yellow, actedOn(overview)],
    ["Held", style.yellow, held(overview)],
    ["Escalates", style.yellow, escalating(overview)],
    ["Acknowledged", style.yellow, acknowledged(overview)],
    ["Maintenance", style.yellow, periods(overview)],
    ["Muted", style.yellow, muted(overview)],
    ["Turned off", style.dim, names(overview.off)],
    ["Not yet due", style.dim, names(overview.notYetDue)],
    ["Agents today", style.dim, overview.agents.map(describeUsage)],
  ];
  return sections.flatMap(([label, colour, notes]) => {
    const rest = notes.length > MOST_NOTES ? [`and ${notes.length - MOST_NOTES} more`] : [];
    return [...notes.slice(0, MOST_NOTES), ...rest]
      .flatMap((note) => wrap(shown(note), width - LABEL_WIDTH - 1, MOST_LINES))
      .map((line, index) => `${index === 0 ? colour(label.padEnd(LABEL_WIDTH)) : " ".repeat(LABEL_WIDTH)} ${line}`);
  });
}

/** With no config, the folder may be another program's, and nobody expects a run. */
function notRunning({ snapshot, lastRun, stopped }: Overview): string[] {
  if (stopped) return ['runs have stopped, and alerts with them; see "heartbeat doctor"'];
  return lastRun === undefined && !snapshot.config.suspended
    ? ['no run has come yet, and so no alert can; "heartbeat doctor" tells whether one is scheduled']
    : [];
}

function undelivered(overview: Overview): string[] {
  return overview.undelivered.map(
    ({ channel, notices, error }) => `${plural(notices, "notice")} for ${channel}: ${error ?? NEXT_RUN}`,
  );
}

function actedOn({ snapshot, entries }: Overview): string[] {
  const time = (at: number): string => formatTime(snapshot, at);
  return entries.flatMap(({ row, service }) => {
    const { attempts = [], limit, limitedUntil } = (service && actionStatus(snapshot, service)) ?? {};
    const last = attempts.at(-1);
    if (!limit || !last) return [];
    const paused = limitedUntil === undefined ? "" : `, no more until ${time(limitedUntil)}`;
    const ending = last.end?.outcome ?? "still running";
    return `${row.name}: ${attempts.length} of ${plural(limit.count, "attempt")}${paused}; the last at ${time(last.at)}: ${ending}`;
  });
}

function held({ snapshot, held: all }: Overview): string[] {
  const waits = all.filter(({ wait }) => wait.reason !== "escalation" && wait.reason !== "ack");
  const hasOwnHours = snapshot.config.channels.some(({ quietHours }) => quietHours);
  const oneEach = new Map(
    waits.map(({ service, channel, wait }) => {
      const where = hasOwnHours && wait.reason === "quiet hours" ? `for ${channel}, ` : "";
      return [`${where}${service.id}`, [service.name, where + describeWait(snapshot, service, wait)]] as const;
    }),
  );
  return together([...oneEach.values()]).map(([names, why]) => `notices of ${names}, ${why}`);
}

function escalating({ snapshot, held }: Overview): string[] {
  const due = held.flatMap(({ service, channel, wait }): Remark[] =>
    wait.reason === "escalation" ? [[service.name, `to ${channel} at ${formatTime(snapshot, wait.until)}`]] : [],
  );
  return together(due).map((parts) => parts.join(" "));
}

function acknowledged({ snapshot, entries }: Overview): string[] {
  return entries.flatMap(({ row, service }) =>
    service?.incident?.ack && ackOn(snapshot, service)
      ? `${row.name} ${describeAck(snapshot, service.incident.ack)}`
      : [],
  );
}

/** Only one-off periods are listed. The user knows the windows in the config. */
function periods({ snapshot, entries, narrowed }: Overview): string[] {
  const { state, now } = snapshot;
  const periods = (state.maintenance ?? []).flatMap((period): Remark[] => {
    const { service: id, until = Infinity } = period;
    const name = id === undefined ? "everything" : (state.services.get(id)?.name ?? id);
    const isShown = id === undefined || !narrowed || entries.some(({ row }) => row.name === name);
    return until > now && isShown ? [[name, describePeriod(snapshot, period)]] : [];
  });
  return together(periods).map((parts) => parts.join(" "));
}

function muted({ snapshot, entries }: Overview): string[] {
  const { state, now } = snapshot;
  const mutes = entries.flatMap(({ row, service }): [string, Mute][] =>
    service?.mute ? [[row.name, service.mute]] : [],
  );
  if (state.muteAll) mutes.unshift(["everything", state.muteAll]);
  const terms = ({ until, reason }: Mute): string =>
    `until ${formatTime(snapshot, until)}${reason ? ` (${reason})` : ""}`;
  return together(mutes.filter(([, { until }]) => until > now).map(([name, mute]) => [name, terms(mute)])).map(
    ([names, how]) => `${names} ${how}`,
  );
}

/** Lists together the names of which the same is said. */
function together(pairs: Remark[]): Remark[] {
  return [...groupBy(pairs, ([, words]) => words)].map(([words, alike]) => {
    const names = alike.map(([name]) => name);
    return [listSome(names, MOST_NAMES), words];
  });
}

/** Not every runner reports tokens and cost, and a zero would say that the calls were free. */
function describeUsage({ id, calls, cap, tokens, cost, isCapped }: AgentUsage): string {
  const parts = [
    `${calls} of ${plural(cap, "call")}`,
    tokens > 0 && `${tokens.toLocaleString("en-US")} tokens`,
    cost > 0 && formatCost(cost),
  ];
  return `${id}: ${parts.filter(Boolean).join(", ")}${isCapped ? " (capped)" : ""}`;
}
