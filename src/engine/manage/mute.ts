import type { Paths } from "../../config/load.ts";
import { addMute, liftMutes, muteOn } from "../../core/incidents/mutes.ts";
import { logHold } from "../../core/model/events.ts";
import { serviceOf } from "../../core/services/sync.ts";
import type { Zone } from "../../time/zone.ts";
import { excerpter } from "../store-access/clean.ts";
import { findServices } from "../store-access/lookup.ts";
import { transactAt } from "../store-access/session.ts";
import { type HoldFlags, readPeriod } from "./period.ts";

export interface Muting {
  /** Empty for all services. */
  names: string[];
  /** When the mute that is now in force ends, if one is. */
  until?: number;
  now: number;
  zone: Zone;
}

/** Without names it mutes all services. */
export function mute(paths: Paths, wanted: string[], request: HoldFlags & { reason?: string }): Muting {
  return transactAt(paths, (tx) => {
    const { config, now } = tx;
    const { until = now } = readPeriod(tx, request);
    const mute = { since: now, until, reason: request.reason && excerpter(config)(request.reason) };
    const found = findServices(tx, wanted);
    const services = found.map(({ id, name }) => serviceOf(tx, id, name));
    addMute(tx, services, mute);
    logHold(tx, found, { kind: "mute", until, note: mute.reason });
    return { names: found.map(({ name }) => name), until, now, zone: config.zone };
  });
}

/** Without names it lifts every mute. With them, a mute of all stays. */
export function unmute(paths: Paths, wanted: string[]): Muting {
  return transactAt(paths, (tx) => {
    const { config, now } = tx;
    const found = findServices(tx, wanted);
    const ids = found.map(({ id }) => id);
    const mutes = (): unknown[] => [tx.state.muteAll, ...[...tx.state.services.values()].map(({ mute }) => mute)];
    const before = mutes().filter(Boolean).length;
    liftMutes(tx, ids);
    if (mutes().filter(Boolean).length < before) logHold(tx, found, { kind: "mute", lifted: true });
    return { names: found.map(({ name }) => name), until: muteOn(tx, {})?.until, now, zone: config.zone };
  });
}
