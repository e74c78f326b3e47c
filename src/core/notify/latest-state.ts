/** While the state cannot be saved in its own folder, runs go on in a fallback folder. This says which copy counts. */
import type { State } from "../model/state.ts";

export function latestState(own: State | undefined, fallback: State | undefined): State | undefined {
  if (!own || !fallback) return own ?? fallback;
  // Only copies of one state have sequences that can be compared.
  if (own.origin !== fallback.origin) return own.merged === fallback.origin ? own : withWhatWasTold(own, fallback);
  return fallback.sequence > own.sequence ? withCountsOf(own, fallback) : own;
}

/** Only the own folder counts attempts and calls, and a run that could not see the fallback may have added some. */
function withCountsOf(own: State, fallback: State): State {
  const services = new Map(fallback.services);
  for (const [id, service] of own.services) {
    const [{ action }, copy] = [service, services.get(id)];
    if (action && action.attempts.at(-1)?.token !== copy?.action?.attempts.at(-1)?.token)
      services.set(id, { ...(copy ?? service), action });
  }
  const agents = new Map(fallback.agents);
  for (const [id, agent] of own.agents)
    if (agent.attempts.at(-1)?.token !== agents.get(id)?.attempts.at(-1)?.token) agents.set(id, agent);
  return { ...fallback, services, agents };
}

/** The fallback was begun from nothing, since the state could not be read. It knows only what was told meanwhile. */
function withWhatWasTold(own: State, fallback: State): State {
  const services = new Map(own.services);
  for (const service of fallback.services.values()) {
    const { id, streak, incident, ending, subscriptions: newer } = service;
    if (newer.length === 0) continue;
    const before = services.get(id) ?? service;
    const older = before.subscriptions.filter(({ channel }) => !newer.some((one) => one.channel === channel));
    services.set(id, { ...before, streak, incident, ending, subscriptions: [...older, ...newer] });
  }
  return { ...own, services, merged: fallback.origin, sequence: Math.max(own.sequence, fallback.sequence) + 1 };
}
