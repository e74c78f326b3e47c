/** The figures for a period: what `report` shows, and what a channel's `summary` tells. */

import type { Stretch } from "../../time/window.ts";
import type { Service } from "../model/service.ts";
import type { Gap } from "../model/state.ts";
import { type History, shareUp } from "./uptime.ts";

/** Times are milliseconds within the period. */
export interface ServiceFigures {
  name: string;
  /** From 0 to 1. Absent where nothing is known. */
  uptime?: number;
  incidents: number;
  downtime: number;
  /** The downtime of the incident that had most. */
  longest: number;
  unknown: number;
  /** The status of an incident that is open now. */
  open?: string;
}

export interface Figures extends Stretch {
  /** Worst first. */
  services: ServiceFigures[];
  gaps: Gap[];
}

/** Of the services that are `named`. With none, of all that are watched or were in the period. */
export function figuresOf(history: History, period: Stretch, named: Pick<Service, "id" | "name">[] = []): Figures {
  const services = new Map(history.services.map((service) => [service.id, service]));
  const length = period.until - period.since;
  const rows = (named.length > 0 ? named : [...services.values()]).flatMap(({ id, name }): ServiceFigures[] => {
    const service = services.get(id);
    if (!service) return [{ name, incidents: 0, downtime: 0, longest: 0, unknown: length }];
    const row = figuresFor(service, history, period);
    const isGone = service.unwatchedSince !== undefined && row.uptime === undefined;
    return isGone && named.length === 0 ? [] : [row];
  });
  const gaps = history.gaps
    .map(({ since, until }) => ({ since: Math.max(since, period.since), until: Math.min(until, period.until) }))
    .filter(({ since, until }) => since < until);
  return { ...period, services: rows.sort(worstFirst), gaps };
}

function figuresFor(service: Service, history: History, { since, until }: Stretch): ServiceFigures {
  const uptime = history.uptime(service, since, until);
  const downtimes = history.downtimes(service, since, until);
  return {
    name: service.name,
    uptime: shareUp(uptime),
    incidents: downtimes.length,
    downtime: uptime.failed,
    longest: downtimes.reduce((most, length) => Math.max(most, length), 0),
    unknown: until - since - uptime.ok - uptime.degraded - uptime.failed,
    open: service.incident?.status,
  };
}

/** A service of which nothing is known comes last. */
function worstFirst(a: ServiceFigures, b: ServiceFigures): number {
  return (a.uptime ?? 2) - (b.uptime ?? 2) || b.incidents - a.incidents || (a.name < b.name ? -1 : 1);
}
