import { loadValidConfig, type Paths } from "../../config/load.ts";
import { type Duty, endSwap, nextDuties, swapDuty } from "../../core/incidents/rota.ts";
import type { Rota } from "../../core/model/config.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { InputError } from "../../text/errors.ts";
import type { Zone } from "../../time/zone.ts";
import { NotFoundError } from "../store-access/lookup.ts";
import { transactAt } from "../store-access/session.ts";
import { takeSnapshot } from "../store-access/snapshot.ts";
import { type HoldFlags, readPeriod } from "./period.ts";

export interface Duties {
  /** The present one first. */
  duties: Duty[];
  zone: Zone;
}

export function showDuties(paths: Paths): Duties {
  return dutiesOf(takeSnapshot(paths, loadValidConfig(paths)));
}

export function swap(paths: Paths, channel: string, flags: HoldFlags): Duties {
  return transactAt(paths, (tx) => {
    const { channels } = rotaOf(tx);
    if (!channels.includes(channel)) throw new NotFoundError("channel of the rota", channel, channels);
    const { until } = readPeriod(tx, flags);
    if (until === undefined) throw new InputError("say for how long, such as --for 2d or --until 07:00");
    swapDuty(tx, channel, until, flags.until !== undefined);
    return dutiesOf(tx);
  });
}

export function unswap(paths: Paths): Duties {
  return transactAt(paths, (tx) => {
    const isEnded = rotaOf(tx) && endSwap(tx);
    if (!isEnded) throw new Error("there is no swap to end");
    return dutiesOf(tx);
  });
}

function dutiesOf(snapshot: Snapshot): Duties {
  const rota = rotaOf(snapshot);
  return { duties: nextDuties(snapshot, rota, rota.channels.length + 1), zone: snapshot.config.zone };
}

function rotaOf({ config }: Snapshot): Rota {
  if (!config.rota) throw new InputError(`${config.path} has no [rota]`);
  return config.rota;
}
