import * as v from "valibot";
import { call } from "./bun.ts";
import { probeHere } from "./calls.ts";
import { SYSTEM_PATH } from "./home.ts";

const NETWORK_TYPES = ["url-health", "tls-expiry", "tcp", "dns", "mail", "agenda", "calendar-conflicts"];

/** Probes once, with keys as a config would give them. An error is a failed result, as in a run. */
export function probe(type, keys, more = {}) {
  v.parse(v.strictObject(type.keys), keys);
  const context = { env: { PATH: SYSTEM_PATH }, ...more };
  return NETWORK_TYPES.includes(type.type) ? call("probe", type.type, keys, context) : probeHere(type, keys, context);
}
