/** Gatus's conditions, as keys of one check. */
import type { Table } from "../../../text/json.ts";
import { anyLiteral } from "../../../text/patterns.ts";
import { DAY, parseDuration } from "../../../time/duration.ts";
import { attempt, cannot, compare, type Draft, differs, statusesWhere } from "../draft.ts";
import type { Item } from "./document.ts";

const MIRRORED: Record<string, string> = { "<": ">", ">": "<", "<=": ">=", ">=": "<=" };

/** Returns the keys, and the days that the certificate must have left. */
export function readConditions(draft: Draft, conditions: Item[], type: unknown): { keys: Table; days?: number } {
  const keys: Table = {};
  const statuses: ((code: number) => boolean)[] = [];
  const body: string[] = [];
  const paths = new Map<string, string[] | boolean>();
  let days: number | undefined;
  const isHttp = type === "url-health";

  for (const { text = "", from } of conditions) {
    attempt(draft, from, () => {
      if (/(&&|\|\|) *(\w+\()?\[/.test(text)) cannot("it joins two conditions. Write each on its own line");
      const [, a = "", sign = "", b = ""] =
        /^(.*?) (==|!=|<=|>=|<|>) (.*)$/s.exec(text) ?? cannot("it compares nothing");
      const isMirrored = !/\[[A-Z_]+\]/.test(a);
      const [subject, operator, value] = isMirrored
        ? [b.trim(), MIRRORED[sign] ?? sign, a.trim()]
        : [a.trim(), sign, b.trim()];
      if (/\[[A-Z_]{2,}\]/.test(value)) cannot("it compares two parts of the answer");
      const amount = (): number => (/^\d+$/.test(value) ? Number(value) : parseDuration(value));
      const [, call, path = ""] = /^(?:(has|len)\()?\[BODY\]\.?(.*?)\)?$/.exec(subject) ?? [];
      const test = `${subject} ${operator} ${value}`;

      if (subject === "[STATUS]" && isHttp) {
        if (/^\d+$/.test(value)) statuses.push((code) => compare(code, operator, Number(value)));
        else {
          const pattern = new RegExp(patternOf(value) ?? cannot("the status is not a number"));
          statuses.push((code) => pattern.test(`${code}`) === (operator === "=="));
        }
      } else if (/^\[CONNECTED\] (== false|!= true)$/.test(test)) keys.invert = true;
      else if (/^\[CONNECTED\] (== true|!= false)$|^\[DNS_RCODE\] == NOERROR$/.test(test)) return;
      else if (subject === "[RESPONSE_TIME]" && operator.startsWith("<")) {
        const key = isHttp || type === "tcp" ? "fail_latency" : type === "ping" ? "max_latency" : "timeout";
        if (key === "max_latency") differs(draft, from, "a slow ping is degraded, not failed");
        keys[key] = `${amount()}ms`;
      } else if (subject === "[CERTIFICATE_EXPIRATION]" && operator.startsWith(">")) days = Math.ceil(amount() / DAY);
      else if (!subject.includes("[BODY]") || (!isHttp && type !== "dns")) cannot("heartbeat has no such condition");
      else if (call === "has") paths.set(path, paths.get(path) ?? (value === "true") === (operator === "=="));
      else {
        const isNotEmpty = call === "len" && /^(> 0|>= 1|!= 0)$/.test(`${operator} ${value}`);
        if (call && !isNotEmpty) cannot("heartbeat cannot test a length");
        const condition = isNotEmpty ? "matches:^(?!(\\[\\]|\\{\\})?$)" : conditionOf(operator, value);
        const earlier = paths.get(path);
        if (path) paths.set(path, [...(Array.isArray(earlier) ? earlier : []), condition]);
        else body.push(condition);
      }
    });
  }
  if (isHttp) {
    keys.expected_status = statusesWhere((code) => statuses.every((passes) => passes(code)));
    if (conditions.some(({ text }) => text?.includes("[STATUS]")) && statuses.length === 0)
      keys.expected_status = "2xx";
  }
  return { keys: { ...keys, condition: body, json: Object.fromEntries(paths) }, days };
}

/** `any(…)` and `pat(…)` as a regular expression. */
function patternOf(value: string): string | undefined {
  const [, call, inner = ""] = /^(any|pat)\((.*)\)$/s.exec(value) ?? [];
  if (call === "any") return `^(?:${anyLiteral(inner.split(",").map((one) => one.trim()))})$`;
  const wild = (part: string): string => ({ "*": "[^]*", "?": "[^]" })[part] ?? anyLiteral([part]);
  return call && `^${inner.replace(/[*?]|[^*?]+/g, wild)}$`;
}

function conditionOf(operator: string, value: string): string {
  const inside = /^pat\(\*([^*?]+)\*\)$/.exec(value)?.[1];
  if (inside) return `${operator === "==" ? "" : "not-"}contains:${inside}`;
  const pattern = patternOf(value);
  if (pattern) return operator === "==" ? `matches:${pattern}` : `matches:^(?!${pattern})`;
  return `${operator} ${value}`;
}
