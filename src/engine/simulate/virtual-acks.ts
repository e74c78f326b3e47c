/** The people of a simulation, who acknowledge incidents between runs. */
import { acknowledge } from "../../core/incidents/acks.ts";
import type { Simulation } from "../../output/simulation.ts";
import { findService } from "../store-access/lookup.ts";
import { openSession, type Storage, transact } from "../store-access/session.ts";
import type { PlannedAck } from "./scenario.ts";

/** Makes each, and notes whether it found an open incident. */
export function makeAcks(storage: Storage, acks: PlannedAck[]): Simulation["acks"] {
  return acks.map(({ for: length, ...ack }) => ({
    ...ack,
    acknowledged: transact(openSession(storage), (tx) =>
      acknowledge(tx, findService(tx, ack.name).id, { for: length }),
    ),
  }));
}
