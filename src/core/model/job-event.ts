/** What a job tells of itself. It is recorded at once, or travels through the inbox first; this is its stored form. */
import * as v from "valibot";
import { MAX_DURATION } from "../../time/duration.ts";
import { nameFault } from "./config.ts";
import { Instant } from "./instant.ts";
import { asSchedule, asZone } from "./record.ts";
import { STATUSES } from "./result.ts";

const text = v.optional(v.string());
const length = v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_DURATION)));
const schedule = v.custom<string>((value) => asSchedule(value) !== undefined);
const timezone = v.custom<string>((value) => asZone(value) !== undefined);
const inEveryEvent = {
  name: v.custom<string>((name) => typeof name === "string" && !nameFault(name)),
  at: Instant,
  /** The copy of the job that it is about: a process's identity, or what `runWithoutPid` gives. */
  runner: v.pipe(v.string(), v.maxLength(100)),
  expectation: v.optional(
    v.object({ maxAge: length, schedule: v.optional(schedule), timezone: v.optional(timezone), grace: length }),
  ),
};

export const JobEvent = v.variant("type", [
  v.object({ ...inEveryEvent, type: v.picklist(["start", "skip"]) }),
  v.object({ ...inEveryEvent, type: v.literal("log"), body: v.string() }),
  v.object({
    ...inEveryEvent,
    type: v.literal("end"),
    status: v.picklist(STATUSES),
    detail: v.string(),
    exitCode: v.optional(v.pipe(v.number(), v.safeInteger())),
    duration: length,
    output: text,
    evidence: v.optional(v.object({ stdout: text, stderr: text })),
    /** A ping's, in place of `output` and `evidence`. Its last lines are added to the detail. */
    body: text,
  }),
]);

export type JobEvent = v.InferOutput<typeof JobEvent>;
export type EndEvent = Extract<JobEvent, { type: "end" }>;
