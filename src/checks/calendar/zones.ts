import cldr from "cldr-core/supplemental/windowsZones.json" with { type: "json" };
import { DAY } from "../../time/duration.ts";
import { fromWall, instantOf, isZone, toWall, type Zone } from "../../time/zone.ts";
import { type Component, propertiesOf, textOf } from "./components.ts";
import { expandRule } from "./recurrence.ts";
import { parseOffset, parseRule, parseStamp } from "./values.ts";

/** The Unicode CLDR maps a name once for each country, and once for the whole world. */
const WORLD = "001";

/** The IANA zone for each of the names that Windows and Outlook use, in lower case. */
export const WINDOWS_ZONES = new Map(
  cldr.supplemental.windowsZones.mapTimezones
    .filter(({ mapZone }) => mapZone._territory === WORLD)
    .map(({ mapZone }) => [mapZone._other.toLowerCase(), mapZone._type]),
);

export interface ZoneClock {
  toWall(at: number): number;
  /** A time shown twice means the first; one that is skipped moves on by the gap. */
  fromWall(wall: number): number;
}

/** The clock for a TZID, or for floating times. It throws for a zone that nothing defines. */
export type ZoneClocks = (tzid: string | undefined) => ZoneClock;

export function clocksOf(calendar: Component, local: Zone): ZoneClocks {
  const definitions = calendar.children.filter(({ name }) => name === "VTIMEZONE");
  const known = new Map<string | undefined, ZoneClock | undefined>();
  const find = (tzid: string): ZoneClock | undefined => {
    const name = ianaName(tzid);
    // The tz database outranks a file's copy of it, which is often old or covers only a few years.
    if (name?.includes("/") || name === "UTC") return namedClock(name);
    const definition = definitions.find((zone) => textOf(zone, "TZID").trim() === tzid && zone.children.length > 0);
    if (definition) return definedClock(definition);
    const meant = name ?? WINDOWS_ZONES.get(tzid.toLowerCase());
    return meant === undefined ? undefined : namedClock(meant);
  };
  return (written) => {
    const tzid = written ?? textOf(calendar, "X-WR-TIMEZONE").trim();
    if (!known.has(tzid)) known.set(tzid, tzid ? find(tzid) : namedClock(local));
    const clock = known.get(tzid);
    if (!clock) throw new Error(`unknown time zone "${tzid}"`);
    return clock;
  };
}

/** Some programs put a prefix before the name: "/mozilla.org/20070129_1/Europe/Berlin". */
function ianaName(tzid: string): string | undefined {
  // Intl takes "BST" for Bangladesh and "IST" for India, where the writer may mean Britain or Israel.
  if (/^[ABCINS]ST$/i.test(tzid)) return undefined;
  const steps = tzid.split("/");
  return [3, 2, 1].map((count) => steps.slice(-count).join("/")).find(isZone);
}

function namedClock(zone: Zone): ZoneClock {
  return { toWall: (at) => toWall(at, zone), fromWall: (wall) => fromWall(wall, zone) };
}

/** A change of a zone's offset from UTC. */
interface Change {
  at: number;
  before: number;
  after: number;
}

const YEAR = 366 * DAY;

function definedClock(definition: Component): ZoneClock {
  let changes: Change[] = [];
  let horizon = -Infinity;
  const offsetAt = (at: number): number => {
    if (at >= horizon) {
      horizon = at + 20 * YEAR;
      changes = definition.children.flatMap((part) => changesUpTo(horizon, part)).sort((a, b) => a.at - b.at);
    }
    return changes.findLast((change) => change.at <= at)?.after ?? changes[0]?.before ?? 0;
  };
  return { toWall: (at) => at + offsetAt(at), fromWall: (wall) => instantOf(wall, offsetAt) };
}

/** The changes of one STANDARD or DAYLIGHT part. */
function changesUpTo(horizon: number, part: Component): Change[] {
  const before = parseOffset(textOf(part, "TZOFFSETFROM"));
  const after = parseOffset(textOf(part, "TZOFFSETTO"));
  const valuesOf = (name: string): string[] => propertiesOf(part, name).flatMap(({ values }) => values);
  const first = parseStamp(textOf(part, "DTSTART")).wall;
  const repeated = valuesOf("RRULE").flatMap((text) => {
    const { until, ...rule } = parseRule(text);
    const last = until ? until.wall + DAY : Infinity;
    // Outlook's rules begin in 1601.
    return expandRule(rule, first, { start: Math.max(first, 0), end: Math.min(last, horizon) });
  });
  const listed = valuesOf("RDATE").map((text) => parseStamp(text).wall);
  return [first, ...repeated, ...listed].map((wall) => ({ at: wall - before, before, after }));
}
