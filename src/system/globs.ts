/** Globs over the names of services, units and containers. */
import picomatch from "picomatch";

/** A leading "!" is no negation: it would take all that the pattern does not name. A `*` matches a `/` too. */
export function globMatcher(pattern: string): (name: string) => boolean {
  return picomatch(pattern, { nonegate: true, noextglob: true, bash: true });
}
