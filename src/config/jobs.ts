import { readAgentUse } from "./agents.ts";
import type { Surroundings } from "./checks.ts";
import type { Entry } from "./document.ts";
import { SERVICE_KEYS } from "./keys.ts";
import type { JobEntry } from "./model.ts";
import { toPolicy } from "./policy.ts";
import { type Reader, readKeys, rejectUnknownKeys } from "./reader.ts";

export function readJob(reader: Reader, entry: Entry, { settings, agents }: Surroundings): JobEntry | undefined {
  rejectUnknownKeys(reader, entry, SERVICE_KEYS);
  const { values, unusable } = readKeys(reader, entry, SERVICE_KEYS);
  if (unusable) settings.problems.push(`${entry.label}: ${unusable}`);
  const { name, max_age, schedule, grace, max_runtime } = values;
  if (name === undefined) return undefined;
  return {
    name,
    title: values.title,
    maxAge: max_age,
    schedule,
    timezone: values.timezone,
    grace,
    maxRuntime: max_runtime,
    warnRuntime: values.warn_runtime,
    policy: toPolicy(values, settings),
    trigger: values.trigger,
    agent: readAgentUse(reader, entry, values, agents),
    entry,
  };
}
