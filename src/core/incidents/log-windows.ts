/** The config's maintenance windows go to the log as they open, since the config may be another when it is read. */
import { inWindows, presentOrNext, type Window } from "../../time/window.ts";
import { isOurs, policyOf } from "../model/config.ts";
import { logEvent } from "../model/events.ts";
import type { Transaction } from "../model/snapshot.ts";

/** Called as a transaction ends. Only the one that notes a run logs any. */
export function logMaintenanceWindows(tx: Transaction): void {
  const { config, state, now } = tx;
  if (state.lastRun !== now) return;
  const opened = new Map<string, ReturnType<typeof presentOrNext>>();
  const openingOf = (window: Window): ReturnType<typeof presentOrNext> => {
    if (!opened.has(window.text)) {
      const stretch = inWindows([window], now, config.zone) ? presentOrNext(window, now, config.zone) : undefined;
      // A window that never ends has no start of its own.
      const isNew = stretch?.until !== undefined && stretch.since > (state.previousRun ?? -Infinity);
      opened.set(window.text, isNew ? stretch : undefined);
    }
    return opened.get(window.text);
  };
  for (const service of state.services.values()) {
    if (service.unwatchedSince !== undefined || !isOurs(config, service)) continue;
    for (const window of policyOf(config, service.id).maintenance) {
      const { since: at, until } = openingOf(window) ?? {};
      const note = `the window "${window.text}"`;
      if (at !== undefined)
        logEvent(tx, { kind: "maintenance", at, until, service: service.id, name: service.name, note });
    }
  }
}
