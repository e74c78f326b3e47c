/** What an agent is shown besides its instructions, in words. */

import type { Evidence } from "../core/model/result.ts";
import { type AttemptRun, describeAttemptRun, type ResultRun } from "../core/model/run.ts";
import type { CheckState, Service } from "../core/model/service.ts";
import { cut } from "../text/text.ts";
import { DAY, formatAge, formatDuration } from "../time/duration.ts";
import { formatLocal, type Zone } from "../time/zone.ts";

/** Only `text` may come from outside. */
export interface Attachment {
  /** The owner wrote it for the agent to follow. All others are data. */
  isInstruction?: boolean;
  title: string;
  text: string;
  /** What of it counts as a change: no time and no age. Absent if nothing does. */
  gist?: string;
}

export interface Moment {
  now: number;
  zone: Zone;
}

export interface Failure {
  since: number;
  message: string;
  evidence?: Evidence;
  value?: string;
  /** Oldest first. */
  runs: (ResultRun | AttemptRun)[];
}

const LINE_LENGTH = 300;
const MOST_TROUBLES = 30;

export function describeLatest(
  name: string,
  { last, shared }: Pick<CheckState, "last" | "shared">,
  { now, zone }: Moment,
  /** When the agent that is to read this last answered. It is shown all the news since. */
  since = 0,
): Attachment {
  if (!last) return { title: `The check "${name}"`, text: "(no result: it has not run yet, or is turned off)" };
  const when = (at: number): string => `${formatLocal(at, zone)} (${formatAge(now - at)})`;
  const unseen = shared?.earlier?.filter(({ at }) => at > since) ?? [];
  const latest = shared && (shared.at > since || shared.at === last.at || now - shared.at < DAY) ? shared : undefined;
  const value = latest?.value ?? last.value;
  const isEarlier = latest !== undefined && (latest.at !== last.at || unseen.length > 0);
  return {
    title: `The check "${name}", as of ${when(last.at)}`,
    text: [
      `${last.status}: ${last.message}`,
      ...unseen.map(({ at, value }) => `What it found at ${when(at)}:\n${value}`),
      ...(isEarlier ? [`What it last found, at ${when(latest.at)}:`] : []),
      ...(value && value !== last.message ? [value] : []),
    ].join("\n"),
  };
}

export function describeTroubles(
  services: (Pick<Service, "name" | "incident"> & { heldBy?: string })[],
  zone: Zone,
): Attachment {
  const lines = services.flatMap(({ name, incident, heldBy }) => {
    if (!incident) return [];
    const held = heldBy ? ` (its alerts are held: ${heldBy})` : "";
    return `- ${name}: ${incident.status} since ${formatLocal(incident.since, zone)}${held}: ${cut(incident.message, LINE_LENGTH)}`;
  });
  const rest = lines.length > MOST_TROUBLES ? [`… and ${lines.length - MOST_TROUBLES} more`] : [];
  return {
    title: "Other services in trouble, for which heartbeat sends alerts of its own",
    text: [...lines.slice(0, MOST_TROUBLES), ...rest].join("\n") || "none",
  };
}

export function describeFailure({ since, message, evidence = {}, value, runs }: Failure, zone: Zone): string {
  const parts = Object.entries(evidence);
  const isValueNew = value && !parts.some(([, text]) => text === value);
  const history = runs.map(
    (run) =>
      `- ${formatLocal(run.at, zone)} ${run.kind === "result" ? run.status : "on_fail"}, took ${formatDuration(run.duration)}: ${cut(run.kind === "result" ? run.message : describeAttemptRun(run), LINE_LENGTH)}`,
  );
  return [
    `Failing since ${formatLocal(since, zone)}: ${message}`,
    ...(isValueNew ? [`value:\n${value}`] : []),
    ...parts.map(([part, text]) => `${part}:\n${text}`),
    ...(history.length > 0 ? [`Its latest runs, oldest first:\n${history.join("\n")}`] : []),
  ].join("\n\n");
}
