import { call } from "./bun.ts";
import { conflictOf, sendHere } from "./calls.ts";

export { conflictOf, excerpt } from "./calls.ts";

export const NOW = Date.parse("2031-04-05T09:30:00Z");
export const NOT_ASCII = "Größe überschritten, ディスク 🔥";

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

/** Delivers once, with keys as a config would give them. */
export function send(typeName, keys, notices, { timeout = 10_000, settings = {}, print, ...fields } = {}) {
  const conflict = conflictOf(typeName, keys, settings);
  if (conflict) throw new Error(conflict.message);
  const args = [typeName, keys, message(notices, fields), { timeout, settings, print }];
  return !["console", "command"].includes(typeName) ? call("send", ...args) : sendHere(...args);
}
