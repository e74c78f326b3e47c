/** `[[channels]]`, and the `[rota]` on which they take turns. */
import { CHANNEL_TYPES } from "../channels/index.ts";
import type { Rota } from "../core/model/config.ts";
import { parseCommand } from "../core/model/reply.ts";
import { list, optional, period, text, where } from "../schema/fields.ts";
import type { Source } from "../store/last-good.ts";
import { toJson } from "../text/json.ts";
import { fingerprint } from "../text/text.ts";
import { MINUTE, SECOND } from "../time/duration.ts";
import { parseDate } from "../time/when.ts";
import { toWall } from "../time/zone.ts";
import type { Entry } from "./document.ts";
import { CHANNEL_KEYS } from "./keys.ts";
import type { Channel, Settings } from "./model.ts";
import {
  addError,
  mergeEntries,
  type Reader,
  readKeys,
  readTable,
  readType,
  rejectName,
  rejectUnknownKeys,
} from "./reader.ts";
import { atLeast, date, distinct } from "./values.ts";

export function readChannel(reader: Reader, entry: Entry, settings: Settings, sources: Source[]): Channel | undefined {
  const type = readType(reader, entry, CHANNEL_TYPES);
  if (!type) return undefined;
  rejectUnknownKeys(reader, entry, CHANNEL_KEYS, type.keys);
  const { values, unusable } = readKeys(reader, entry, CHANNEL_KEYS);
  // The setting that it lacks may be one whose variable is not set, and that is no config error.
  const own = readKeys(reader, entry, type.keys, (keys) => type.conflict?.(keys, settings), reader.problems.length > 0);
  const { style = "messages" } = type;
  if (style !== "messages" && values.summary !== undefined)
    addError(reader, entry, "summary", `${type.type} takes only incidents, so it cannot get a "summary"`);
  const replies = own.whole && !unusable && !own.unusable ? type.replies : undefined;
  const source = replies?.source(own.values);
  return {
    name: values.name ?? type.type,
    type,
    keys: own.values,
    style,
    audience: type.audience,
    onlyPrints: type.onlyPrints,
    minStatus: values.min_status ?? (style === "pager" ? "failed" : "degraded"),
    standby: values.standby,
    after: values.after,
    quietHours: values.quiet_hours,
    summary: values.summary,
    timeout: values.timeout ?? 10 * SECOND,
    unusable: unusable ?? own.unusable,
    address: own.unusable ? undefined : fingerprint(toJson([type.type, own.values])),
    replySource: source ? fingerprint(toJson([sources[0]?.path, source])) : undefined,
    takesFix: replies?.buttons?.(own.values).some((words) => parseCommand(words)?.verb === "fix"),
    fingerprint: () => fingerprint(toJson([sources.map(({ text }) => text), own.values])),
    entry,
  };
}

const members = list(text("The channels that take turns, in order."));

export const ROTA_KEYS = {
  channels: distinct(where(members, (names) => names.length > 1, "must name at least two channels")),
  every: atLeast(MINUTE, 'The length of a turn, such as "1w".'),
  from: date('When a turn of the first channel begins, such as "2031-04-07 09:00".'),
  escalate_after: optional(period('The time with no acknowledgement until the next one is alerted. Default: "15m".')),
};

export function readRota(reader: Reader, entries: Entry[], channels: Channel[], zone?: string): Rota | undefined {
  const entry = mergeEntries(reader, entries);
  if (!entry) return undefined;
  const { values } = readTable(reader, entry, ROTA_KEYS);
  const { channels: members, every, from, escalate_after: escalateAfter = 15 * MINUTE } = values;
  const names = channels.map(({ name }) => name);
  for (const name of members ?? []) {
    const channel = channels[names.indexOf(name)];
    if (!channel) rejectName(reader, entry, "channels", "channel", name, names);
    else if (channel.after !== undefined)
      addError(reader, channel.entry, "after", 'it is on the rota, which decides its "after". Take that key out');
  }
  if (!members || !every || !from) return undefined;
  return { channels: members, every, from: toWall(parseDate(from, zone), zone), escalateAfter };
}
