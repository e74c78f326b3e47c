import { isTable, type Table } from "../../text/json.ts";
import { DAY } from "../../time/duration.ts";
import { each, eachValue } from "./tables.ts";

export function toVersion3({ outlets, ...state }: Table): Table {
  let { sequence } = state;
  const newSerial = (): unknown => (typeof sequence === "number" ? ++sequence : undefined);
  const services = each(state.services, (service) => moveGivingUp(dropProbeFlags(service), newSerial));
  const channels = eachValue(state.channels, partBackOff);
  const agents = eachValue(state.agents, listCalls);
  return { ...state, sequence, agents, routing: outlets, intervals: intervalsOf(state), services, channels };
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

/** An agent had the day's totals, and a list of the last hour's calls alone. The others get the time of the first there. */
function listCalls(agent: unknown): unknown {
  if (!isTable(agent) || !Array.isArray(agent.recent)) return agent;
  const { day, calls, tokens, cost, capTold, lastSuccess, recent } = agent;
  const callers = (Array.isArray(agent.callers) ? agent.callers : []).filter(isTable);
  const known = recent.filter(isTable);
  const at = known[0]?.at ?? lastSuccess ?? (Number(day) + 0.5) * DAY;
  const unlisted = Array.from({ length: Number(calls) - known.length }, (_, index) => ({
    at,
    token: `${index}`,
    ok: true,
  }));
  const owners = callers.flatMap(({ id, calls }) => Array<unknown>(Number(calls) || 0).fill(id));
  const attempts = [...unlisted, ...known].map(({ at, token, ok = false }, index, all) => ({
    ...{ at, token, ok, owner: "", timeout: 0, by: owners.at(index - all.length) ?? "" },
    ...(index === all.length - 1 && calls !== 0 && { tokens, cost }),
  }));
  const capsTold = [{ capTold, id: undefined }, ...callers].filter(({ capTold }) => capTold);
  return { attempts, capsTold: capsTold.map(({ id }) => ({ at: known.at(-1)?.at ?? at, of: id })), lastSuccess };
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
