/** A result may list several problems as items. They are tracked, so that a new one does not hide behind an old one. */

import { cut, fingerprint, listSome } from "../../text/text.ts";
import { hasPassed } from "../../time/duration.ts";
import { type ChannelConfig, DEFAULT_COOLDOWN, policyOf } from "../model/config.ts";
import type { TrackedItem } from "../model/incident.ts";
import type { Notice } from "../model/notice.ts";
import type { Item } from "../model/result.ts";
import type { Service } from "../model/service.ts";
import type { Transaction } from "../model/snapshot.ts";
import type { LastAlert } from "../model/subscription.ts";

const MOST_ITEMS = 1000;
const ITEM_LENGTH = 200;

export interface ItemChanges {
  /** The items that are new, or worse than they have lately been. */
  added: TrackedItem[];
  /** Whether any item is new, or has come back. */
  hasGrown: boolean;
}

/** An item that has gone is remembered until runs have missed it for a cooldown. If it comes back before, it is not new. */
export function trackItems(
  tx: Transaction,
  service: Service,
  result: Omit<Item, "key"> & { items?: Item[] },
): ItemChanges {
  const changes: ItemChanges = { added: [], hasGrown: false };
  if (!result.items && !service.items) return changes;
  const memory = policyOf(tx.config, service.id).cooldown || DEFAULT_COOLDOWN;
  const remembered = (service.items ?? []).filter(
    ({ goneAt }) => goneAt === undefined || !hasPassed(memory, Math.max(goneAt, tx.state.gap?.until ?? 0), tx.now),
  );
  const absent = new Map(remembered.map((item) => [`${item.status} ${item.key}`, item]));
  // A result that names none, as when the probe timed out, is a trouble of its own.
  const items = result.items ?? [{ key: "", status: result.status, message: result.message }];

  const present = levelsOf(items).map(([id, level]) => {
    const before = absent.get(id);
    absent.delete(id);
    const item = { ...level, serial: before?.serial ?? ++tx.state.sequence };
    if (!before) changes.added.push(item);
    changes.hasGrown ||= !before || before.goneAt !== undefined;
    return item;
  });
  const gone = [...absent.values()].slice(0, 2 * MOST_ITEMS).map((item) => ({ goneAt: tx.now, ...item }));
  service.items = present.length + gone.length > 0 ? [...present, ...gone] : undefined;
  return changes;
}

/** A failed item is tracked as degraded too. So one that worsens adds an entry, and one that eases adds none. */
function levelsOf(items: Item[]): [string, Omit<TrackedItem, "serial">][] {
  const failed = items.filter(({ status }) => status === "failed");
  const degraded = items.filter(({ status }) => status === "degraded");
  const levels = new Map<string, Omit<TrackedItem, "serial">>();
  for (const item of [...failed, ...degraded].slice(0, MOST_ITEMS)) {
    // A key is outside text of any length, and may hold a secret.
    const [key, message] = [fingerprint(item.key), cut(item.message, ITEM_LENGTH)];
    if (item.status === "failed") levels.set(`failed ${key}`, { key, status: "failed", message });
    levels.set(`degraded ${key}`, { key, status: "degraded", message });
  }
  return [...levels];
}

/** The present items that this channel should hear of, and has not. */
export function untoldItems({ items }: Service, { minStatus }: ChannelConfig, last?: LastAlert): TrackedItem[] {
  if (!items || !last?.items) return [];
  const told = new Set(last.items);
  return items.filter(
    ({ serial, status, goneAt }) =>
      goneAt === undefined && !told.has(serial) && (status === "failed" || minStatus === "degraded"),
  );
}

/** The serials of what a channel knows of once it accepts an alert that is made now. */
export function knownAfterAlert({ items = [], incident }: Service, last?: LastAlert): number[] {
  const told = new Set(last?.items);
  const known = items.filter(({ serial, goneAt }) => goneAt === undefined || told.has(serial));
  return [...known, ...(incident?.gaveUp ? [incident.gaveUp] : [])].map(({ serial }) => serial);
}

/** Puts the new items first, since a result's message may list only the oldest few. */
export function leadingWith(added: TrackedItem[], notice: Notice): Notice {
  const words = listSome([...new Set(added.map(({ message }) => message))]);
  return words === "" || words === notice.message
    ? notice
    : { ...notice, message: `new: ${words}. In all: ${notice.message}` };
}
