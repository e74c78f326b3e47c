import * as v from "valibot";
import { deliver } from "../../src/channels/deliver.ts";
import { CHANNEL_TYPES } from "../../src/channels/index.ts";
import { trustOf } from "../../src/system/trust.ts";
import { cut, oneLine } from "../../src/text/text.ts";

export const NOW = Date.parse("2031-04-05T09:30:00Z");
export const NOT_ASCII = "Größe überschritten, ディスク 🔥";

const SETTINGS = { labels: {}, workspace: "/", trust: {}, tick: 60_000 };
export const excerpt = (text, length = 200) => cut(oneLine(text), length);

export function notice(fields = {}) {
  const usual = { kind: "failing", name: "root-disk", status: "failed", message: "93% full", since: NOW - 300_000 };
  return { id: "n1", incident: "i1", ...usual, ...fields };
}

export const recovery = (fields = {}) =>
  notice({ id: "n2", kind: "recovered", status: "ok", message: "41% full", until: NOW, ...fields });

export const news = (message) => notice({ kind: "news", name: "inbox", status: "ok", message, since: NOW });

/** Sixty failures, each with 5,000 characters of `filler`. */
export const flood = (filler = "x") =>
  Array.from({ length: 60 }, (_, index) => notice({ name: `check-${index}`, message: "".padEnd(5000, filler) }));

export const message = (notices, fields = {}) => ({ host: "web-1", sentAt: NOW, zone: "UTC", notices, ...fields });

function configured(typeName, keys) {
  const type = CHANNEL_TYPES.find(({ type }) => type === typeName);
  return { type, keys: v.parse(v.strictObject(type.keys), keys) };
}

export function conflictOf(typeName, keys, settings = {}) {
  const channel = configured(typeName, keys);
  return channel.type.conflict?.(channel.keys, { ...SETTINGS, ...settings });
}

/** Delivers once, in this process, with keys as a config would give them. */
export function send(typeName, keys, notices, { timeout = 10_000, settings = {}, print, ...fields } = {}) {
  const conflict = conflictOf(typeName, keys, settings);
  if (conflict) throw new Error(conflict.message);
  const context = { settings: { ...SETTINGS, ...settings }, env: { PATH: process.env.PATH }, excerpt, print };
  const channel = { ...configured(typeName, keys), timeout };
  return deliver(channel, message(notices, fields), { ...context, trust: trustOf(channel, context.settings) });
}
