/** A scenario as a person reads it: the config, then each run with what came before it and what came of it. */
import { oneLine } from "../../../src/text/text.ts";
import { formatDuration } from "../../../src/time/duration.ts";
import type { Event } from "./events.ts";
import type { Run } from "./history.ts";
import { toToml } from "./setup.ts";

export function timeline(runs: Run[], breaches) {
  const lines = runs.flatMap((run) => [
    ...run.events.map((event) => `     * ${describeEvent(event)}`),
    describeRun(run),
    ...run.requests.flatMap(({ channel, notices, manner, accepted }) =>
      notices.map(({ key, text }) => `       -> ${channel}${accepted ? "" : ` (${manner})`} [${key}] ${oneLine(text)}`),
    ),
    ...breaches.filter((breach) => breach.run === run.number).map(({ rule, text }) => `  !!!! ${rule}: ${text}`),
  ]);
  const [{ setup }] = runs;
  const { signal, timeLimit } = setup.scheduler;
  const scheduler = `A run gets ${signal} after ${formatDuration(timeLimit)}.`;
  return [toToml(setup).replace(/\n(?!\[)/g, "  "), scheduler, "", ...lines].join("\n");
}

function describeRun({ number, at, results, actions, attempts, pings, killed }: Run) {
  const parts = [
    ...results.map(({ id, status, value }) => `${id} ${id === "inbox" ? (value ?? status) : status}`),
    ...actions.map(({ agent, service }) => `${agent} called for ${service}`),
    ...attempts.map((name) => `on_fail of ${name} started`),
    ...pings.map((ping) => `ping ${ping}`),
    ...(killed ? ["KILLED"] : []),
  ];
  return `${`${number}`.padStart(2)} ${new Date(at).toISOString().slice(0, 16).replace("T", " ")}  ${parts.join(", ")}`;
}

function describeEvent(event: Event) {
  switch (event.type) {
    case "edit":
      return `edit: ${event.what}`;
    case "bad record":
      return `stranger.json holds ${event.text || "nothing"}`;
    case "mute":
      return `mute ${event.id} for ${formatDuration(event.length)}`;
    case "ack":
      return `ack ${event.id}${event.length ? ` for ${formatDuration(event.length)}` : ""}`;
    case "fix":
      return `a fix of ${event.id} is asked for`;
    case "maintenance":
      return `maintenance of ${event.id} for ${formatDuration(event.length)}`;
    case "deploy":
      return `a deploy under way ${event.ending}${event.id ? `, or else one of ${event.id} begins` : ""}`;
    case "kill":
      return `kill at call ${event.call}`;
    case "gap":
      return `no run for ${formatDuration(event.length)}`;
    case "clock step":
      if (event.by === 0) return "the clock is right again";
      return `the clock steps ${event.by < 0 ? "back" : "ahead"} ${formatDuration(Math.abs(event.by))}`;
    case "wrong clock":
      return `the clock is ${formatDuration(Math.abs(event.by))} ${event.by < 0 ? "behind" : "ahead"}`;
    case "emptied state":
      return "the state file is emptied";
    case "calm":
      return "the host is mended";
    default:
      return `${event.id ?? event.name ?? event.type}: ${event.becomes}`;
  }
}
