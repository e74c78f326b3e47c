import { isTable, type Table } from "../../text/json.ts";
import { each, eachValue } from "./tables.ts";

export function toVersion3({ outlets, ...state }: Table): Table {
  let { sequence } = state;
  const newSerial = (): unknown => (typeof sequence === "number" ? ++sequence : undefined);
  const services = each(state.services, (service) => moveGivingUp(dropProbeFlags(service), newSerial));
  const channels = eachValue(state.channels, partBackOff);
  return { ...state, sequence, routing: outlets, intervals: intervalsOf(state), services, channels };
}

/** The tick was the time between the last two runs. That holds on where they came steadily. */
function intervalsOf({ lastRun, previousRun, coverage }: Table): number[] | undefined {
  const first: unknown = Array.isArray(coverage) ? coverage.at(-1)?.[0] : undefined;
  if (typeof lastRun !== "number" || typeof previousRun !== "number" || typeof first !== "number") return undefined;
  return first < previousRun ? Array(3).fill(lastRun - previousRun) : undefined;
}

/** What needs a fresh result is derived. */
function dropProbeFlags(service: Table): Table {
  if (!isTable(service.check)) return service;
  const { held: _held, wanted: _wanted, ...check } = service.check;
  return { ...service, check };
}

/** An attempt names the result that it answers, and giving up is a fact of the incident, which channels know by serial. */
function moveGivingUp(service: Table, newSerial: () => unknown): Table {
  const { action, incident, streak } = service;
  if (!isTable(action)) return service;
  const gaveUp = isTable(action.gaveUp) ? action.gaveUp : {};
  const isAnswered = action.isAnswered && !action.isSpent && isTable(streak);
  const answers = isAnswered ? { resultAt: service.resultAt, count: streak.count } : undefined;
  const attempts = each(action.attempts, (attempt) => ({
    ...attempt,
    answers,
    gaveUp: attempt.token === gaveUp.after || undefined,
  }));
  if (!isTable(incident) || incident.id !== gaveUp.incident) return { ...service, action: { attempts } };
  const serial = newSerial();
  return {
    ...service,
    action: { attempts },
    incident: { ...incident, gaveUp: { at: gaveUp.at, serial } },
    subscriptions: each(service.subscriptions, (subscription) => {
      const alert = subscription.lastAlert;
      if (!isTable(alert) || alert.gaveUpAt !== gaveUp.at) return subscription;
      return { ...subscription, lastAlert: { ...alert, items: [alert.items ?? [], serial].flat() } };
    }),
  };
}

/** A channel's back-off was a part of its refusal. */
function partBackOff(channel: unknown): unknown {
  if (!isTable(channel) || !isTable(channel.refusal)) return channel;
  const { error, runs, run, unusable, retryAt = 0, fingerprint, backOffs = 0, admits, tried } = channel.refusal;
  return {
    ...channel,
    refusal: { error, runs: unusable ? 0 : runs, run },
    backOff: fingerprint && { until: retryAt, fingerprint, count: backOffs, bypassedBy: admits, tried },
  };
}
