/** Empty files whose times are all that they say. A disk or a tmpfs with no free block still takes them. */
import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensurePrivatePlace, fallbackPlaces, isPrivatePlace } from "./fallback-places.ts";
import type { Stamps } from "./store.ts";

export function stampsOf(dir: string): Stamps {
  const pathOf = (place: string, name: string): string => join(place, `sent-${name}`);
  return {
    read(name) {
      const times = inEachPlace(dir, (place) => (isPrivatePlace(place) ? statSync(pathOf(place, name)).mtimeMs : []));
      return times.length > 0 ? Math.max(...times) : undefined;
    },
    set(name, at) {
      inEachPlace(dir, (place) => {
        mkdirSync(ensurePrivatePlace(place), { recursive: true, mode: 0o700 });
        writeFileSync(pathOf(place, name), "");
        utimesSync(pathOf(place, name), new Date(at), new Date(at));
        return [];
      });
    },
  };
}

/** A place that fails is passed over: without a stamp a notice is repeated, and nothing is lost. */
function inEachPlace(dir: string, action: (place: string) => number | []): number[] {
  return fallbackPlaces(dir).flatMap((place) => {
    try {
      return action(place);
    } catch {
      return [];
    }
  });
}
