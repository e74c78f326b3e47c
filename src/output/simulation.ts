import type { Trouble } from "../core/model/incident.ts";
import type { NoticeKind } from "../core/model/notice.ts";
import type { Table } from "../text/json.ts";
import { oneLine, plural } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatLocal, formatNear, formatUtc, type Zone, zoneName } from "../time/zone.ts";
import { type Message, noticeJson, renderMessage } from "./message.ts";
import type { Style } from "./style.ts";
import { alignColumns, column, hanging } from "./table.ts";
import { NOTICE_WORDS } from "./waits.ts";

export interface Simulation extends SimulatedEvents {
  from: number;
  until: number;
  tick: number;
  zone: Zone;
  /** How many were rehearsed. */
  outages: number;
  untold: { name: string; status: Trouble; since: number; until: number; reason: string }[];
}

export interface SimulatedEvents {
  /** Those that a channel accepted. */
  messages: { channel: string; message: Message }[];
  /** The attempts of `on_fail`. */
  actions: { at: number; name: string; attempt: number; command: string }[];
  calls: { at: number; name: string; agent: string }[];
  /** One that finds no open incident acknowledges nothing. */
  acks: { at: number; name: string; acknowledged: boolean }[];
  /** Each turn of the rota, from its first run. */
  duties: { at: number; channel: string; until: number }[];
  /** Each time that a notice began to wait. `reason` finishes the sentence "It is …". */
  held: { at: number; name: string; channel: string; kind: NoticeKind; reason: string }[];
}

export async function renderSimulation(simulation: Simulation, style: Style): Promise<string> {
  const { from, until, tick, zone, messages, held } = simulation;
  const events = [
    ...simulation.duties.map(({ at, channel, until }) => {
      return { at, channel: "rota", text: `${oneLine(channel)} is on duty until ${formatNear(until, at, zone)}` };
    }),
    ...simulation.actions.map(({ at, name, attempt, command }) => {
      return { at, channel: "on_fail", text: `${oneLine(name)}: attempt ${attempt} runs "${command}"` };
    }),
    ...simulation.calls.map(({ at, name, agent }) => {
      return { at, channel: "agent", text: style.dim(`${oneLine(name)}: calls agent "${oneLine(agent)}"`) };
    }),
    ...messages.map(({ channel, message }) => ({ at: message.sentAt, channel, text: renderMessage(message) })),
    ...held.map(({ at, channel, name, kind, reason }) => {
      return { at, channel, text: style.dim(`${oneLine(name)}: ${NOTICE_WORDS[kind].toLowerCase()} is ${reason}`) };
    }),
    ...simulation.acks.map(({ at, name, acknowledged }) => {
      return { at, channel: "ack", text: `${oneLine(name)}: ${acknowledged ? "acknowledged" : "no incident is open"}` };
    }),
  ].sort((a, b) => a.at - b.at);
  const leads = await alignColumns([
    column(events.map(({ at }) => formatLocal(at, zone))),
    column(events.map(({ channel }) => oneLine(channel))),
  ]);
  const lines = events.map(({ text }, index) => hanging(leads[index], text));
  const period = `From ${formatLocal(from, zone)} to ${formatLocal(until, zone)} (${zoneName(zone)})`;
  return [`${period}, with a run every ${formatDuration(tick)}.`, lines.join("\n"), conclude(simulation)]
    .filter(Boolean)
    .join("\n\n");
}

function conclude({ zone, outages, messages, calls, untold }: Simulation): string {
  const called = calls.length > 0 ? `${plural(calls.length, "call")} to an agent would be made. ` : "";
  const sent = `${called}${plural(messages.length, "message")} would be sent.`;
  if (outages === 0) return `${sent} To rehearse an outage, add --fail NAME@03:00+2h.`;
  if (untold.length === 0) return `${sent} Every outage is reported.`;
  const lines = untold.map(({ name, status, since, until, reason }) => {
    return `  ${oneLine(name)}, ${status} from ${formatLocal(since, zone)} to ${formatNear(until, since, zone)}: ${reason}`;
  });
  return [`${sent} No alert is sent for:`, ...lines].join("\n");
}

export function simulationJson(simulation: Simulation): Table {
  const { from, until, actions, calls, acks, duties, messages, held, untold } = simulation;
  return {
    from: formatUtc(from),
    until: formatUtc(until),
    messages: messages.map(({ channel, message }) => ({
      at: formatUtc(message.sentAt),
      channel,
      text: renderMessage(message),
      notices: message.notices.map(noticeJson),
    })),
    actions: actions.map(({ at, name, attempt }) => ({ at: formatUtc(at), name, attempt })),
    calls: calls.map((one) => ({ ...one, at: formatUtc(one.at) })),
    acks: acks.map((one) => ({ ...one, at: formatUtc(one.at) })),
    duties: duties.map(({ at, channel, until }) => ({ at: formatUtc(at), channel, until: formatUtc(until) })),
    held: held.map((one) => ({ ...one, at: formatUtc(one.at) })),
    untold: untold.map((one) => ({ ...one, since: formatUtc(one.since), until: formatUtc(one.until) })),
  };
}
