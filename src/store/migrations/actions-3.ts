/** The steps to version 3 that concern extra probes and `on_fail`. */
import { isTable, type Table } from "../../text/json.ts";

/** What needs a fresh result is derived. */
export function dropProbeFlags(state: Table): Table {
  if (!Array.isArray(state.services)) return state;
  const services = state.services.map((service) => {
    if (!isTable(service) || !isTable(service.check)) return service;
    const { held: _held, wanted: _wanted, ...check } = service.check;
    return { ...service, check };
  });
  return { ...state, services };
}

/** An attempt names the result that it answers, and giving up is a fact of the incident, which channels know by serial. */
export function moveGivingUpToIncidents(state: Table): Table {
  if (!Array.isArray(state.services) || typeof state.sequence !== "number") return state;
  let { sequence } = state;
  const services = state.services.map((service) => (isTable(service) ? moved(service, () => ++sequence) : service));
  return { ...state, sequence, services };
}

function moved(service: Table, newSerial: () => number): Table {
  const { action, incident, streak, subscriptions } = service;
  if (!isTable(action) || !Array.isArray(action.attempts)) return service;
  const gaveUp = isTable(action.gaveUp) ? action.gaveUp : {};
  const isAnswered = action.isAnswered && !action.isSpent && isTable(streak);
  const answers = isAnswered ? { resultAt: service.resultAt, count: streak.count } : undefined;
  const attempts = action.attempts.map((attempt) =>
    isTable(attempt) ? { ...attempt, answers, gaveUp: attempt.token === gaveUp.after || undefined } : attempt,
  );
  if (!isTable(incident) || incident.id !== gaveUp.incident || !Array.isArray(subscriptions))
    return { ...service, action: { attempts } };
  const serial = newSerial();
  return {
    ...service,
    action: { attempts },
    incident: { ...incident, gaveUp: { at: gaveUp.at, serial } },
    subscriptions: subscriptions.map((subscription) => {
      const alert = isTable(subscription) && subscription.lastAlert;
      if (!isTable(alert) || alert.gaveUpAt !== gaveUp.at) return subscription;
      return { ...subscription, lastAlert: { ...alert, items: [alert.items ?? [], serial].flat() } };
    }),
  };
}
