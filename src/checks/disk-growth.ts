/** When a disk will be full, by the growth that lasts. What comes and goes, as a nightly backup does, is left out. */
import * as v from "valibot";
import { DAY, HOUR, MINUTE } from "../time/duration.ts";
import type { Forecast } from "./disk-forecast.ts";

const STRETCH = 6 * HOUR;
const DAYS_KEPT = 3;
const HOURS_OF_GROWTH = 5;
/** Probes that are due hourly may come a little sooner. */
const ABOUT_AN_HOUR = 55 * MINUTE;

/** For each stretch, oldest first: when it began, and the most and the least that was free. */
const Stretches = v.array(v.tuple([v.number(), v.number(), v.number()]));
type Stretches = v.InferOutput<typeof Stretches>;
type Sample = [at: number, free: number];

/** `samples` are those of the last hours, oldest first. */
export function forecastGrowth(
  stored: unknown,
  samples: Sample[],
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
function byHours(stretches: Stretches, samples: Sample[], present: Sample): Forecast | undefined {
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
