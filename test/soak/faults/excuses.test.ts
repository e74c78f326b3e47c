// For each of the judge's excuses, a timeline that passes with it, and fails without it.
import { expect, test } from "vitest";
import { BOUNDS } from "./excused/bounds.ts";
import { EXCUSED } from "./excused/messages.ts";
import { CLAUSES } from "./excuses.ts";
import { judge } from "./judge.ts";

const TIMELINES = { ...EXCUSED, ...BOUNDS };

test.each(Object.keys(CLAUSES).map((excuse) => [excuse, ...TIMELINES[excuse]]))(
  "%s: %s",
  async (excuse, _name, ...scenarios) => {
    for (const scenario of scenarios) {
      const { breaches, report } = await judge(scenario);
      expect(breaches, report()).toEqual([]);
      if ((await judge(scenario, { without: excuse })).breaches.length > 0) return;
    }
    expect.fail("no timeline needs this excuse");
  },
);
