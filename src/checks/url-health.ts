import * as v from "valibot";
import type { Condition, Conditions } from "../schema/condition.ts";
import { holding } from "../schema/content.ts";
import {
  conditions,
  type Field,
  flag,
  headers,
  list,
  optional,
  parsed,
  tableOf,
  text,
  url,
  type Values,
} from "../schema/fields.ts";
import { matchesStatus, statusPattern } from "../schema/status.ts";
import { clientConflict, clientKeys, family, trustKeys } from "../schema/trust.ts";
import { describeLoginOffer, type HttpResponse, prepareRequest, request } from "../system/http.ts";
import { InputError } from "../text/errors.ts";
import { isTable, parseJson } from "../text/json.ts";
import { LIMITS } from "../text/limits.ts";
import { formatDuration, SECOND } from "../time/duration.ts";
import { defineCheck, type ProbeContext } from "./check-type.ts";
import { judgeLatency, judgeValue, latencyKeys, type Verdict, worstOf } from "./verdicts.ts";

const CONDITIONS = conditions("");
const NESTED = v.never('must have each path in quotes, as in { "db.state" = "== up" }');
const PRESENCE = flag("");
const EITHER = v.union([PRESENCE, CONDITIONS]);
/** Not the union itself, whose one message would hide what is wrong with a condition. */
const demand: Field<boolean | Condition[]> = v.lazy((input) =>
  input === undefined ? EITHER : typeof input === "boolean" ? PRESENCE : isTable(input) ? NESTED : CONDITIONS,
);
const DEMANDS = "Paths in a JSON body, each with its conditions, or with whether it must exist.";

const BODY_KEYS = ["condition", "warn_condition", "json_path", "json"] as const;

const keys = {
  url: url("The address to ask."),
  expected_status: optional(list(statusPattern('The healthy status codes, or classes such as "2xx".')), 200),
  method: optional(parsed(text("The HTTP method."), parseMethod), "GET"),
  headers: optional(headers("Request headers. They are not sent on to another origin.")),
  body: holding("payload", optional(text("The request body."))),
  condition: optional(conditions("A condition that the body, or the value at json_path, must meet.")),
  warn_condition: optional(conditions("Like condition, but a value that does not meet it is degraded.")),
  json_path: optional(parsed(text('Where the value lies in a JSON body, such as "data.items[0].state".'), parsePath)),
  json: optional(parsed(tableOf(demand, DEMANDS, '{ "db.state" = "== up" }'), parseDemands)),
  ...latencyKeys,
  proxy: optional(url("The proxy to ask through, whatever the environment says.")),
  follow_redirects: optional(flag("Whether to follow redirects. Default: true, unless a 3xx status is expected.")),
  ...trustKeys,
  ...clientKeys,
  family,
};

export const urlHealth = defineCheck({
  type: "url-health",
  summary: "A URL answers as it should, and in time",
  pool: "network",
  timeout: 10 * SECOND,
  keys,

  conflict(check) {
    if (check.expected_status.length === 0) return { key: "expected_status", message: '"expected_status" is empty' };
    const key = (["body", ...BODY_KEYS] as const).find((key) => check[key] !== undefined);
    if (key && check.method === "HEAD") return { key, message: `"${key}" needs a body, and HEAD has none` };
    return clientConflict(check);
  },

  prepare: (check, trust) =>
    Promise.all([prepareRequest(check.url, trust), BODY_KEYS.some((key) => check[key]) && loadCharsets()]),

  async probe(check, context) {
    const { expected_status } = check;
    const needsBody = BODY_KEYS.some((key) => check[key]) || context.valueIsWatched;
    const response = await request({
      url: check.url,
      method: check.method,
      headers: check.headers,
      body: check.body,
      followRedirects: check.follow_redirects ?? !expected_status.some((code) => code.startsWith("3")),
      read: needsBody ? LIMITS.body : "skip",
      isError: (status) => !matchesStatus(expected_status, status),
      servername: check.servername,
      family: check.family,
      trust: context.trust,
      signal: context.signal,
      env: context.env,
      proxy: check.proxy,
      onConnect: context.reached,
    });
    context.reached?.();
    const { status, latency } = response;
    const end = redirectsEnd(check.url, response.url);
    const where = end ? `, after redirects to ${context.excerpt(end)}` : "";
    const seen = {
      value: `${status}`,
      latency,
      details: { status_code: status, latency_ms: latency, ...(end && { final_url: end }) },
    };
    if (!matchesStatus(expected_status, status)) {
      const body = response.body.includes(0) ? "" : await decode(response).catch(() => "");
      const gist = context.excerpt(gistOf(body));
      const clauses = [
        `${new URL(response.url).host} answered HTTP ${status}${where}`,
        `expected ${expected_status.join(" or ")}`,
        describeLoginOffer(response) ?? (gist && `it said "${gist}"`),
      ];
      return { ...seen, status: "failed", message: clauses.filter(Boolean).join("; "), evidence: { body } };
    }
    const body = needsBody ? await decode(response) : "";
    const reading = needsBody ? judgeBody(body, check, context) : undefined;
    const { value } = reading ?? seen;
    const speed = judgeLatency(`HTTP ${status} in ${formatDuration(latency)}${where}`, latency, check);
    if (!reading?.message || worstOf([reading, speed]) !== reading.status) return { ...seen, value, ...speed };
    return { ...seen, value, status: reading.status, message: `${reading.message}${where}`, evidence: { body } };
  },
});

async function loadCharsets(): Promise<typeof import("encoding-sniffer") & typeof import("whatwg-mimetype")> {
  return { ...(await import("encoding-sniffer")), ...(await import("whatwg-mimetype")) };
}

async function decode({ url, body, headers }: HttpResponse): Promise<string> {
  const { decodeBuffer, MIMEType } = await loadCharsets();
  const transportLayerEncodingLabel = MIMEType.parse(headers["content-type"] ?? "")?.parameters.get("charset");
  // The standard has <meta> in the first kilobyte, but browsers also heed one that comes later.
  const options = { transportLayerEncodingLabel, defaultEncoding: "utf-8", maxBytes: 64 * 1024 };
  try {
    return decodeBuffer(body, options);
  } catch (cause) {
    // The Encoding Standard knows these names, and forbids decoding them. An unknown name falls back to the default.
    const words = "the body's charset is ISO-2022-KR, ISO-2022-CN or HZ, and none of these is supported";
    throw new Error(`${new URL(url).host}: ${words}`, { cause });
  }
}

/** Without the login, the query and a ";jsessionid", which may be secrets. Undefined if it is the place that was asked. */
function redirectsEnd(asked: string, ended: string): string | undefined {
  if (ended === asked) return undefined;
  const [start, end] = [new URL(asked), new URL(ended)].map(({ origin, pathname }) => origin + pathname.split(";")[0]);
  return end === start ? undefined : end;
}

/** Of a page, only the title is fit for a message. */
function gistOf(body: string): string {
  return /^\s*<(?:!doctype html|html|head|!--)/i.test(body) ? (/<title>([^<]*)<\/title>/i.exec(body)?.[1] ?? "") : body;
}

/** The message is empty if all is well. */
function judgeBody(body: string, check: Values<typeof keys>, context: ProbeContext): Verdict {
  const whole = body.trim();
  const document = (check.json_path ?? check.json) && parseJson(whole);
  const fail = (fault: string): Verdict => ({ status: "failed", message: `the body ${fault}` });
  const judgeAt = (steps: string[] | undefined, wanted: Conditions | false): Verdict => {
    if (steps && document === undefined) return fail(`is not JSON: "${context.excerpt(whole, 80)}"`);
    const [place, found] = steps ? [steps.join("."), steps.reduce(child, document)] : ["body", whole];
    if (!wanted)
      return found === undefined ? { status: "ok", message: "" } : fail(`has something at ${place}; expected nothing`);
    if (found === undefined) return fail(`has nothing at ${place}`);
    const value = typeof found === "string" ? found : JSON.stringify(found);
    const miss = judgeValue(value, wanted, context);
    return { value, status: miss?.status ?? "ok", message: miss ? `${place}: ${miss.message}` : "" };
  };
  const own = judgeAt(check.json_path, check);
  const all = [own, ...(check.json ?? []).map(({ steps, wanted }) => judgeAt(steps, wanted))];
  const faults = new Set(all.map(({ message }) => message).filter(Boolean));
  return { value: own.value, status: worstOf(all), message: [...faults].join(". ") };
}

function parseDemands(table: Record<string, boolean | Condition[]>): { steps: string[]; wanted: Conditions | false }[] {
  return Object.entries(table).map(([path, wanted]) => ({
    steps: parsePath(path, `has "${path}", which must be`),
    wanted: wanted && { condition: wanted === true ? [] : wanted },
  }));
}

function child(parent: unknown, step: string): unknown {
  return typeof parent === "object" && parent !== null && Object.hasOwn(parent, step)
    ? Reflect.get(parent, step)
    : undefined;
}

/** `$.a["b.c"][0]` is the steps a, b.c and 0. */
function parsePath(path: string, lead = "must be"): string[] {
  const steps: string[] = [];
  const rest = path
    .replace(/^\$(?=[.[]|$)/, "")
    .replace(/\.?(?:([^.[\]*]+)|\[(\d+)\]|\[(["'])(.*?)\3\])/gy, (_, name, index, _quote, quoted) => {
      steps.push(name ?? index ?? quoted);
      return "";
    });
  if (rest !== "") throw new InputError(`${lead} a path such as "data.items[0].state"`);
  return steps;
}

function parseMethod(method: string): string {
  if (!/^[a-z]+$/i.test(method)) throw new InputError('must be an HTTP method, such as "GET"');
  return method.toUpperCase();
}
