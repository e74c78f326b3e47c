import type { Paths } from "../../config/load.ts";
import { foldLog } from "../../core/model/history.ts";
import { type DeliveryStatus, withDeliveryStatus } from "../../core/report/delivery-status.ts";
import { readNotices } from "../../store/log/read.ts";
import { openSession, storageAt, transact } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";
import { asNextRunFinds, takeLenientSnapshot } from "./lenient-snapshot.ts";

interface Notifications {
  /** The oldest first. */
  entries: DeliveryStatus[];
  /** How many more the limit left out. */
  more: number;
  snapshot: StoreSnapshot;
}

interface NotificationsQuery {
  unread?: boolean;
  limit?: number;
  /** With `unread`: what is returned is no longer unread. */
  markRead?: boolean;
}

/** Of all notices a limit keeps the newest. Of the unread it keeps the oldest, so that asking again loses none. */
export function listNotifications(
  paths: Paths,
  { unread, limit = Infinity, markRead }: NotificationsQuery,
): Notifications {
  const snapshot = asNextRunFinds(takeLenientSnapshot(paths).snapshot);
  const select = (lastRead: string | undefined): Notifications => {
    const all = foldLog(readNotices(paths.dir));
    const matching = unread ? all.slice(all.findIndex(({ notice }) => notice.id === lastRead) + 1) : all;
    const entries = unread ? matching.slice(0, limit) : matching.slice(Math.max(0, matching.length - limit));
    const incidents = new Set(entries.map(({ notice }) => notice.incident));
    const related = all.filter(({ notice }) => incidents.has(notice.incident));
    return {
      entries: withDeliveryStatus(snapshot, entries, related),
      more: matching.length - entries.length,
      snapshot,
    };
  };

  const found = select(snapshot.state.lastRead);
  if (!unread || !markRead || found.entries.length === 0) return found;
  return transact(openSession(storageAt(paths)), ({ state }) => {
    const taken = select(state.lastRead);
    state.lastRead = taken.entries.at(-1)?.notice.id ?? state.lastRead;
    return taken;
  });
}
