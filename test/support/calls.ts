// Calls into src/ that work on either runtime. Nothing here may import vitest.
import * as v from "valibot";
import { deliver } from "../../src/channels/deliver.ts";
import { CHANNEL_TYPES } from "../../src/channels/index.ts";
import { CHECK_TYPES } from "../../src/checks/index.ts";
import { toFailure } from "../../src/engine/run/run-check.ts";
import { withDeadline } from "../../src/system/deadline.ts";
import { request } from "../../src/system/http.ts";
import { trustOf } from "../../src/system/trust.ts";
import { cut, oneLine } from "../../src/text/text.ts";

const SETTINGS = { labels: {}, workspace: "/", trust: {}, tick: 60_000 };
export const excerpt = (text, length = 200) => cut(oneLine(text), length);

export const CALLS = {
  probe: (name, ...args) =>
    probeHere(
      CHECK_TYPES.find(({ type }) => type === name),
      ...args,
    ),
  send: sendHere,
  ask: askHere,
  // Each runtime has its own edition of the time zones.
  localTime: (time, timeZone) => new Date(time).toLocaleString("sv", { timeZone }),
};

export function probeHere(type, keys, { timeout = type.timeout, trust = {}, ...context }) {
  const values = v.parse(v.strictObject(type.keys), keys);
  return withDeadline(timeout, (signal, waitingFor) =>
    type.probe(values, {
      now: Date.now(),
      zone: "UTC",
      workspace: "/",
      workspaceIsSet: false,
      excerpt,
      trust: trustOf({ type, keys: values }, { trust, workspace: context.workspace ?? "/" }),
      signal,
      waitingFor,
      timeout,
      ...context,
    }),
  ).catch(toFailure);
}

function configured(typeName, keys) {
  const type = CHANNEL_TYPES.find(({ type }) => type === typeName);
  return { type, keys: v.parse(v.strictObject(type.keys), keys) };
}

export function conflictOf(typeName, keys, settings = {}) {
  const channel = configured(typeName, keys);
  return channel.type.conflict?.(channel.keys, { ...SETTINGS, ...settings });
}

export function sendHere(typeName, keys, message, { timeout, settings, print }) {
  const context = { settings: { ...SETTINGS, ...settings }, env: { PATH: process.env.PATH }, excerpt, print };
  const channel = { ...configured(typeName, keys), timeout };
  return deliver(channel, message, { ...context, trust: trustOf(channel, context.settings) });
}

/** One HTTP request. The body comes as text. */
async function askHere(url, { timeout = 20_000, ...more }) {
  const response = await withDeadline(timeout, (signal) =>
    request({ url, env: {}, trust: { common: {} }, signal, ...more }),
  );
  return { ...response, body: `${response.body}` };
}
