import { readFileSync } from "node:fs";
import * as v from "valibot";
import { expect, test } from "vitest";
import { Event } from "../../src/core/model/events.ts";
import { Run } from "../../src/core/model/run.ts";
import { Service } from "../../src/core/model/service.ts";
import { conforms } from "../../src/schema/conforms.ts";
import { parseState } from "../../src/store/state-format.ts";

const at = Date.UTC(2031, 3, 5);
const notice = { id: "a", kind: "failing", name: "web", status: "failed", message: "", since: at, holding: ["db"] };
const { state } = parseState(readFileSync("fixtures/release-3/records/.state/state.json", "utf8"));
const ODD = [undefined, null, NaN, Infinity, -1, at, "", "ok", "result", "span", true, [], [null], {}];

/** The value with each of its parts in turn left out, or replaced. */
function* damaged(value) {
  yield* ODD;
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    const { [key]: part, ...rest } = value;
    if (!Array.isArray(value)) yield rest;
    for (const other of damaged(part)) yield Array.isArray(value) ? value.with(key, other) : { ...rest, [key]: other };
  }
}

test.each([
  [
    "events",
    Event,
    [
      { kind: "notice", at, notice, unsentReasons: [{ channel: "ops", reason: "muted" }] },
      { kind: "mute", at, lifted: true, unknown: 1 },
      { kind: "runs", at, since: at },
    ],
  ],
  ["runs", Run, [{ kind: "result", id: "a", at, status: "ok", message: "", duration: 3, evidence: { body: "" } }]],
  ["services", Service, [...state.services.values()]],
])("agrees with valibot on %s, sound and damaged", (_, schema, sound) => {
  expect(sound.map((value) => conforms(schema, value))).toEqual(sound.map(() => true));
  const all = sound.flatMap((value) => [...damaged(value)]);
  expect(all.filter((value) => conforms(schema, value) !== v.is(schema, value))).toEqual([]);
  expect(new Set(all.map((value) => conforms(schema, value))).size).toBe(2);
});
