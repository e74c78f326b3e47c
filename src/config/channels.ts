import { CHANNEL_TYPES } from "../channels/index.ts";
import { parseCommand } from "../core/model/reply.ts";
import type { Source } from "../store/last-good.ts";
import { toJson } from "../text/json.ts";
import { fingerprint } from "../text/text.ts";
import { SECOND } from "../time/duration.ts";
import type { Entry } from "./document.ts";
import { CHANNEL_KEYS } from "./keys.ts";
import type { Channel, Settings } from "./model.ts";
import { addError, type Reader, readKeys, readType, rejectUnknownKeys } from "./reader.ts";

export function readChannel(reader: Reader, entry: Entry, settings: Settings, sources: Source[]): Channel | undefined {
  const type = readType(reader, entry, CHANNEL_TYPES);
  if (!type) return undefined;
  rejectUnknownKeys(reader, entry, CHANNEL_KEYS, type.keys);
  const { values, unusable } = readKeys(reader, entry, CHANNEL_KEYS);
  // The setting that it lacks may be one whose variable is not set, and that is no config error.
  const own = readKeys(
    reader,
    entry,
    type.keys,
    (keys) => type.conflict?.(keys, settings),
    settings.problems.length > 0,
  );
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
