/** When a disk will be full, from the free space that earlier probes saw. */
import * as v from "valibot";
import { DAY, HOUR, hasPassed, MINUTE } from "../../time/duration.ts";

const SAMPLE_EVERY = 10 * MINUTE;
/** The short one shows a sudden flood, and the long one a leak that comes in bursts. */
const SPANS = [HOUR, 6 * HOUR];
const HORIZON = 7 * DAY;

/** The time and the free bytes, oldest first. */
const Samples = v.array(v.tuple([v.number(), v.number()]));
type Samples = v.InferOutput<typeof Samples>;

export interface Forecast {
  /** Milliseconds until no space is left. */
  fullIn: number;
  /** Milliseconds over which the rate was measured. */
  span: number;
}

/** By the rate of the last hours. */
export function forecastDisk(stored: unknown, free: number, now: number): { forecast?: Forecast; memo: Samples } {
  const samples = v.is(Samples, stored) ? stored.filter(([at]) => at <= now) : [];
  /** A check that runs seldom has nothing within the span, and goes by its last sample. */
  const within = (span: number): Samples =>
    samples.filter(([at], index) => now - at <= span || index === samples.length - 1);

  const [forecast] = SPANS.flatMap((span) => within(span).slice(0, 1))
    .filter(([at, freeThen]) => hasPassed(SAMPLE_EVERY, at, now) && freeThen > free)
    .map(([at, freeThen]) => ({ fullIn: (free * (now - at)) / (freeThen - free), span: now - at }))
    .filter(({ fullIn }) => fullIn > 0 && fullIn <= HORIZON)
    .sort((a, b) => a.fullIn - b.fullIn);

  const memo = within(Math.max(...SPANS));
  if (hasPassed(SAMPLE_EVERY, memo.at(-1)?.[0], now)) memo.push([now, free]);
  return { forecast, memo };
}

const STRETCH = 6 * HOUR;
const DAYS_KEPT = 3;
const HOURS_OF_GROWTH = 5;
/** Probes that are due hourly may come a little sooner. */
const ABOUT_AN_HOUR = 55 * MINUTE;

/** For each stretch, oldest first: when it began, and the most and the least that was free. */
const Stretches = v.array(v.tuple([v.number(), v.number(), v.number()]));
type Stretches = v.InferOutput<typeof Stretches>;

/** By the growth that lasts. What comes and goes, as a nightly backup does, is left out. */
export function forecastGrowth(
  stored: unknown,
  samples: Samples,
  free: number,
  now: number,
): { forecast?: Forecast; memo: Stretches } {
  const memo = v.is(Stretches, stored) ? stored.filter(([at]) => at <= now && now - at < DAYS_KEPT * DAY) : [];
  const last = memo.at(-1);
  if (last && now - last[0] < STRETCH) memo.splice(-1, 1, [last[0], Math.max(last[1], free), Math.min(last[2], free)]);
  else memo.push([now, free, free]);
  const forecasts = [byHours(memo, samples, [now, free]), byDays(memo, free, now)];
  return { forecast: forecasts.flatMap((one) => one ?? []).sort((a, b) => a.fullIn - b.fullIn)[0], memo };
}

/** It has grown in each of the last hours, beyond where it stood a day ago. The slowest hour gives the rate. */
function byHours(stretches: Stretches, samples: Samples, present: Samples[number]): Forecast | undefined {
  const [now, free] = present;
  const rates: number[] = [];
  let later = present;
  for (const sample of samples.toReversed()) {
    if (rates.length === HOURS_OF_GROWTH || later[0] - sample[0] < ABOUT_AN_HOUR) continue;
    rates.push((sample[1] - later[1]) / (later[0] - sample[0]));
    later = sample;
  }
  const rate = Math.min(...rates);
  const wasAsFull = stretches.some(([at, , least]) => Math.abs(now - DAY - at) <= STRETCH && least <= free);
  return rates.length === HOURS_OF_GROWTH && rate > 0 && !wasAsFull
    ? { fullIn: free / rate, span: now - later[0] }
    : undefined;
}

/** Even at its emptiest, it was fuller on each day than on the one before. The slower day gives the rate. */
function byDays(stretches: Stretches, free: number, now: number): Forecast | undefined {
  const [today = 0, yesterday = 0, before = 0] = [0, 1, 2].map((age) =>
    Math.max(0, ...stretches.filter(([at]) => Math.floor((now - at) / DAY) === age).map(([, most]) => most)),
  );
  const rate = Math.min(yesterday - today, before - yesterday) / DAY;
  return today > 0 && rate > 0 ? { fullIn: free / rate, span: DAYS_KEPT * DAY } : undefined;
}
