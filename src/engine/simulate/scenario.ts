/** What a simulation is to rehearse, from the words of its flags. */

import type { FullConfig } from "../../config/model.ts";
import type { Trouble } from "../../core/model/incident.ts";
import { InputError, naming } from "../../text/errors.ts";
import { DAY, MINUTE, parseDuration } from "../../time/duration.ts";
import { parseWhen } from "../../time/when.ts";
import type { Stretch } from "../../time/window.ts";
import { formatLocal } from "../../time/zone.ts";
import { checkNamed, NotFoundError } from "../store-access/lookup.ts";

interface ScenarioFlags {
  from?: string;
  for?: number;
  fail?: string[];
  degrade?: string[];
  cut?: string[];
  ack?: string[];
}

export interface Scenario {
  from: number;
  until: number;
  tick: number;
  /** Failures first, so that where two overlap the worse is found. */
  outages: PlannedOutage[];
  /** When channels cannot be reached. */
  cuts: NamedStretch[];
  acks: PlannedAck[];
}

interface PlannedAck {
  name: string;
  at: number;
  for?: number;
}

/** `since` is in it, and `until` is not. */
interface NamedStretch extends Stretch {
  name: string;
}

export interface PlannedOutage extends NamedStretch {
  status: Trouble;
}

const MOST_TICKS = 600_000;

export function readScenario(config: FullConfig, flags: ScenarioFlags, now: number): Scenario {
  const { zone, tick = MINUTE } = config;
  const { from: start, for: length = DAY } = flags;
  const from =
    start === undefined ? Math.ceil(now / MINUTE) * MINUTE : naming("--from", () => parseWhen(start, zone, now));
  const until = from + length;
  if (length / tick > MOST_TICKS)
    throw new InputError(`--for is over the limit of ${MOST_TICKS} runs for a simulation`);

  const span = `${formatLocal(from, zone)} to ${formatLocal(until, zone)}`;
  const outside = `that is outside the simulated time, ${span}. Change --from or --for`;
  const stretches = (
    flag: "fail" | "degrade" | "cut",
    find: (config: FullConfig, name: string) => string,
  ): NamedStretch[] =>
    (flags[flag] ?? []).map((text) => {
      const given = `--${flag} ${text}:`;
      const [, name, time = "", duration = ""] = /^(.+)@([^@]+)\+([^+]+)$/.exec(text) ?? [];
      if (name === undefined) throw new InputError(`${given} it must be NAME@TIME+DURATION, such as web@03:00+2h`);
      const since = naming(`${given} "${time}"`, () => parseWhen(time, zone, from));
      const end = since + naming(`${given} "${duration}"`, () => parseDuration(duration));
      if (end === since) throw new InputError(`${given} the duration must be more than zero`);
      if (since >= until || end <= from) throw new InputError(`${given} ${outside}`);
      return { name: find(config, name), since, until: end };
    });
  const outages = [
    ...stretches("fail", findWatched).map((stretch): PlannedOutage => ({ ...stretch, status: "failed" })),
    ...stretches("degrade", findWatched).map((stretch): PlannedOutage => ({ ...stretch, status: "degraded" })),
  ];
  const acks = (flags.ack ?? []).map((text): PlannedAck => {
    const given = `--ack ${text}:`;
    // An offset, as in 03:10+02:00, has a colon or no unit.
    const [, name, time = "", length] = /^(.+)@([^@]+?)(?:\+([^+:@]*[a-z]))?$/.exec(text) ?? [];
    if (name === undefined) throw new InputError(`${given} it must be NAME@TIME, such as web@03:10`);
    const at = naming(`${given} "${time}"`, () => parseWhen(time, zone, from));
    if (at < from || at >= until) throw new InputError(`${given} ${outside}`);
    const lasts = length === undefined ? undefined : naming(`${given} "${length}"`, () => parseDuration(length));
    return { name: findWatched(config, name), at, for: lasts };
  });
  return { from, until, tick, outages, cuts: stretches("cut", findChannel), acks };
}

export function stretchAt<P extends NamedStretch>(stretches: P[], wanted: string, at: number): P | undefined {
  return stretches.find(({ name, since, until }) => name === wanted && since <= at && at < until);
}

function findWatched(config: FullConfig, wanted: string): string {
  const found = checkNamed(config, wanted) ?? config.jobs.get(wanted);
  if (found) return found.name;
  const names = [...config.checks.values(), ...config.jobs.values()].map(({ name }) => name);
  throw new NotFoundError("check or [[services]] entry", wanted, names);
}

function findChannel({ channels }: FullConfig, wanted: string): string {
  const names = channels.map(({ name }) => name);
  if (!names.includes(wanted)) throw new NotFoundError("channel", wanted, names);
  return wanted;
}
