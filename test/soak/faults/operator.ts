/** The person who acknowledges incidents and deploys, and what they know of having done so. */

import { acknowledge } from "../../../src/core/incidents/acks.ts";
import { addMaintenance, endOwnedMaintenance } from "../../../src/core/incidents/ad-hoc-maintenance.ts";
import type { Service } from "../../../src/core/model/service.ts";
import { askForFix } from "../../../src/core/services/fixes.ts";

export type OperatorEvent =
  | { type: "ack"; id: string; length?: number }
  /** As a reply asks for it. */
  | { type: "fix"; id: string }
  | { type: "maintenance"; id: string; length: number }
  /** The wrapped command that is under way ends. If none is, one begins for that service. */
  | { type: "deploy"; id?: string; ending: "exits" | "is killed" };

export class Operator {
  #periods: { id: string; until: number; isSure: boolean }[] = [];
  #deploy?: { id: string; until: number; isSure: boolean };
  /** The identity of the latest wrapper. */
  #wrapper: string;
  #acked: Record<string, string> = {};
  #command;
  #find;

  /** `command` changes the state as a command does, and gives nothing where that cannot be saved. */
  constructor(command: (change) => unknown, find: (state, id: string) => Service | undefined) {
    this.#command = command;
    this.#find = find;
  }

  act(event: OperatorEvent, now: number) {
    const { id } = event;
    if (event.type === "ack") {
      const status = this.#command((tx) => {
        const service = this.#find(tx.state, id);
        return service && acknowledge(tx, service.id, { for: event.length }) && service.incident.status;
      });
      if (status) this.#acked[id] = status;
    } else if (event.type === "fix") this.#command((tx) => askForFix(tx, this.#find(tx.state, id)?.id, { by: "ann" }));
    else if (event.type === "maintenance") this.#begin(id, { since: now, until: now + event.length });
    else if (!this.#deploy) {
      this.#wrapper = `wrapper-${this.#periods.length}`;
      this.#deploy = id && this.#begin(id, { since: now, owner: this.#wrapper });
    } else {
      if (event.ending === "exits") this.#command((tx) => endOwnedMaintenance(tx, this.#wrapper));
      Object.assign(this.#deploy, { until: now });
      this.#deploy = undefined;
    }
  }

  isAlive = (identity: string) => identity === this.#wrapper && this.#deploy !== undefined;

  /** After a step of the clock, a period may end sooner than it was to. */
  doubtPeriods() {
    for (const period of this.#periods) period.isSure = false;
  }

  prolongPeriods(after: number, by: number) {
    for (const period of this.#periods)
      if (period.until > after) Object.assign(period, { until: period.until + by, isSure: false });
  }

  /** The services that may be in a one-off maintenance, or that surely are. */
  serviced(now: number, surely = false): string[] {
    return this.#periods.filter(({ until, isSure }) => until > now && (isSure || !surely)).map(({ id }) => id);
  }

  takeAcks(): Record<string, string> {
    const acked = this.#acked;
    this.#acked = {};
    return acked;
  }

  #begin(id: string, period) {
    const isStored = this.#command((tx) => {
      const service = this.#find(tx.state, id);
      if (service) addMaintenance(tx, [service.id], period);
      return service;
    });
    if (!isStored) return undefined;
    const known = { id, until: period.until ?? Infinity, isSure: true };
    this.#periods.push(known);
    return known;
  }
}
