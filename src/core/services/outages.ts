/** An outage lasts until the service is seen to work, though an absence or a lost state ends its incident. */
import type { Span } from "../model/events.ts";

/** Gives all the spans of an outage the id of its last incident. They are one service's, in order of their start. */
export function joinOutages<S extends Span>(spans: S[]): S[] {
  const unseen = spans.filter(({ status, incident }) => status === "unwatched" && incident === undefined);
  function isUnseen(from: number, to: number): boolean {
    let reached: number | undefined;
    for (const { since, until } of unseen)
      if (since <= (reached ?? from) && until >= (reached ?? from)) reached = until;
    return reached !== undefined && reached >= to;
  }

  const outageOf = new Map<string | undefined, string | undefined>();
  let later: Span | undefined;
  for (const span of spans.filter(({ incident }) => incident !== undefined).reverse()) {
    if (later && isUnseen(span.until, later.since) && later.incident !== span.incident)
      outageOf.set(span.incident, outageOf.get(later.incident) ?? later.incident);
    later = span;
  }
  if (outageOf.size === 0) return spans;
  return spans.map((span) => (outageOf.has(span.incident) ? { ...span, incident: outageOf.get(span.incident) } : span));
}
