/** Picks the matching lines, each with the lines after it, which may come in a later batch. */
import { filterWithinASecond } from "../../system/pattern.ts";
import type { Sink } from "./source.ts";
import type { Passage } from "./tally.ts";

interface Rules {
  match?: RegExp[];
  ignore?: RegExp[];
  after: number;
}

interface Matching extends Pick<Sink, "take"> {
  /** Returns how many lines matched. */
  close(): number;
}

export function startMatching(
  { match, ignore, after }: Rules,
  add: (passage: Passage, origin?: string) => void,
): Matching {
  let open: { passage: Passage; origin?: string } | undefined;
  let matches = 0;
  const finish = (): void => {
    if (open) add(open.passage, open.origin);
    open = undefined;
  };
  return {
    take(lines, origin) {
      if (open?.origin !== origin) finish();
      const matching = filterWithinASecond(lines, match, ignore);
      const withContext = after > 0 && (open !== undefined || matching.length > 0);
      let next = 0;
      for (const line of withContext ? filterWithinASecond(lines, undefined, ignore) : matching) {
        if (line === matching[next]) {
          finish();
          open = { passage: [line], origin };
          next++;
        } else open?.passage.push(line);
        if (open && open.passage.length > after) finish();
      }
      matches += matching.length;
    },
    close() {
      finish();
      return matches;
    },
  };
}
