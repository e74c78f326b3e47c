/** `[rota]`. */
import type { Rota } from "../core/model/config.ts";
import { list, optional, parsed, period, text } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { didYouMean } from "../text/text.ts";
import { MINUTE } from "../time/duration.ts";
import { parseDate } from "../time/when.ts";
import { toWall } from "../time/zone.ts";
import type { Entry } from "./document.ts";
import { checkDate, checkItems } from "./keys.ts";
import type { Channel, Settings } from "./model.ts";
import { addError, mergeEntries, type Reader, readKeys, rejectUnknownKeys } from "./reader.ts";

function checkMembers(names: string[]): string[] {
  if (names.length < 2) throw new InputError("must name at least two channels");
  return checkItems(names);
}

function checkTurn(length: number): number {
  if (length < MINUTE) throw new InputError("must be 1 min or more");
  return length;
}

export const ROTA_KEYS = {
  channels: parsed(list(text("The channels that take turns, in order.")), checkMembers),
  every: parsed(period('The length of a turn, such as "1w".'), checkTurn),
  from: parsed(text('When a turn of the first channel begins, such as "2031-04-07 09:00".'), checkDate),
  escalate_after: optional(period('The time with no acknowledgement until the next one is alerted. Default: "15m".')),
};

/** `unread` holds the names of entries that had errors of their own. */
export function readRota(
  reader: Reader,
  entries: Entry[],
  { channels, zone, problems }: Settings & { channels: Channel[] },
  unread: Set<unknown>,
): Rota | undefined {
  const entry = mergeEntries(reader, entries);
  if (!entry) return undefined;
  rejectUnknownKeys(reader, entry, ROTA_KEYS);
  const { values, unusable } = readKeys(reader, entry, ROTA_KEYS);
  if (unusable) problems.push(`rota: ${unusable}`);
  const { channels: members, every, from, escalate_after: escalateAfter = 15 * MINUTE } = values;
  const names = channels.map(({ name }) => name);
  for (const name of members ?? []) {
    const channel = channels.find((one) => one.name === name);
    if (channel?.after !== undefined)
      addError(reader, channel.entry, "after", 'it is on the rota, which decides its "after". Take that key out');
    else if (!channel && !unread.has(name))
      addError(reader, entry, "channels", `unknown channel "${name}" in "channels".${didYouMean(name, names)}`);
  }
  if (!members || !every || !from) return undefined;
  return { channels: members, every, from: toWall(parseDate(from, zone), zone), escalateAfter };
}
