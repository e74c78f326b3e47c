import { describe, expect, test } from "vitest";
import { HOUR } from "../../src/time/duration.ts";
import { HOSTED_TYPES, hosted, SECRET } from "../support/hosted.ts";
import { flood, NOT_ASCII, news, notice, recovery, send } from "../support/send.ts";
import { freePort, serve } from "../support/servers.ts";

describe.each(HOSTED_TYPES)("%s", (type) => {
  test("shows host, name, what was seen and since when", async () => {
    const service = await hosted(type);
    const failure = notice({ message: NOT_ASCII });
    expect(await send(type, service.keys, [failure])).toEqual({ accepted: [failure] });
    expect(service.texts).toEqual([`[web-1] root-disk failed: ${NOT_ASCII} (since 09:25)`]);
  });

  test("waits out a short 429 and tries again", async () => {
    const service = await hosted(type, [[429, "", { "retry-after": "0.05" }]]);
    expect(await send(type, service.keys, [notice()])).toEqual({ accepted: [notice()] });
    expect(service.texts).toHaveLength(1);
  });

  test.each([
    ["a long 429 is left to a later run", [429, "", { "retry-after": "120" }], "HTTP 429: Too Many Requests", 120_000],
    ["a 500 is tried on the next run", [500, "oops"], "HTTP 500: oops", undefined],
    ["a 401 is permanent", [401, "who?"], "HTTP 401: who?", undefined, true],
    ["a login page is no delivery", [200, "<!DOCTYPE html>"], "HTTP 200, but not accepted: OK (a web page)", undefined],
    ["silence is not tried twice", "silence", "timed out after 1 s", undefined],
  ])("%s", async (_, fault, error, wait, permanent = undefined) => {
    const service = await hosted(type, [fault]);
    expect(await send(type, service.keys, [notice()], { timeout: 1000 })).toEqual({
      accepted: [],
      error,
      wait,
      permanent,
      rejected: fault !== "silence",
    });
    expect(service.requests).toHaveLength(1);
  });
});

describe.each(HOSTED_TYPES.filter((type) => type !== "pagerduty"))("%s", (type) => {
  test.each(["x", "🔥", "é", '"\\', "<&>@*`"])("takes 60 long failures of %s as one message", async (filler) => {
    const service = await hosted(type);
    expect((await send(type, service.keys, flood(filler))).accepted).toHaveLength(60);
    const [text, ...others] = service.texts;
    expect(others).toEqual([]);
    const shown = text.match(/^check-\d+ failed/gm).length;
    expect(shown + Number(/and (\d+) more/.exec(text)?.[1] ?? 0)).toBe(60);
    expect(text.isWellFormed()).toBe(true);
  });

  test("takes very long news, and a recovery", async () => {
    const service = await hosted(type);
    await send(type, service.keys, [news("line\n".repeat(50_000))]);
    await send(type, service.keys, [recovery()]);
    expect(service.texts).toEqual([
      expect.stringMatching(/^\[web-1\] inbox: line\nline\n.{1900,}…$/s),
      "[web-1] root-disk recovered after 5 min: 41% full",
    ]);
  });
});

test("Retry-After may be a date, and never silences a channel for over an hour", async () => {
  const inTenMinutes = new Date(Date.now() + 600_000).toUTCString();
  const faults = [inTenMinutes, "86400", "soon"].map((wait) => [503, "", { "retry-after": wait }]);
  const { keys } = await hosted("slack", faults);
  expect((await send("slack", keys, [notice()])).wait / 60_000).toBeCloseTo(10, 0);
  expect((await send("slack", keys, [notice()])).wait).toBe(HOUR);
  expect((await send("slack", keys, [notice()])).wait).toBeUndefined();
});

describe("a message that the service objects to", () => {
  async function sendTo(statusFor, notices) {
    const { url, requests } = await serve(({ body }, response) => response.writeHead(statusFor(body)).end());
    return { ...(await send("webhook", { url }, notices)), requests: requests.length };
  }
  const many = Array.from({ length: 500 }, (_, index) => notice({ name: `check-${index}`, message: "x".repeat(300) }));

  test("goes in parts if it is too large, and a notice that is too large by itself is shortened", async () => {
    const notices = [news("y".repeat(200_000)), ...many];
    const { accepted, error } = await sendTo((body) => (body.length > 100_000 ? 413 : 200), notices);
    expect([accepted, error]).toEqual([notices, undefined]);
  });

  test("goes without the one notice that is refused", async () => {
    const result = await sendTo((body) => (body.includes('"check-0"') ? 400 : 200), many);
    expect(result).toMatchObject({ accepted: many.slice(1), rejectedNotices: [many[0]], permanent: true });
  });

  test("is given up where the service takes nothing", async () => {
    expect(await sendTo(() => 400, many)).toMatchObject({ accepted: [], permanent: true, requests: 20 });
  });
});

test("a second 429 ends the delivery", async () => {
  const busy = [429, "", { "retry-after": "0" }];
  const service = await hosted("slack", [busy, busy, busy]);
  expect((await send("slack", service.keys, [notice()])).accepted).toEqual([]);
  expect(service.requests).toHaveLength(2);
});

test("a redirect is not followed, and only its origin is told", async () => {
  const elsewhere = await serve((_, response) => response.end("ok"));
  const { keys } = await hosted("slack", [[302, "", { location: `${elsewhere.url}/${SECRET}` }]]);
  const { error } = await send("slack", keys, [notice()]);
  expect(error).toBe(`HTTP 302: redirected to ${elsewhere.url}; give the final address`);
  expect(elsewhere.requests).toEqual([]);
});

test("a server that is down is named without the rest of its URL", async () => {
  const host = `127.0.0.1:${await freePort()}`;
  expect(await send("slack", { url: `http://${host}/${SECRET}` }, [notice()])).toEqual({
    accepted: [],
    error: `${host}: connection refused (ECONNREFUSED)`,
    rejected: true,
  });
});

test("parts of the request that a server quotes back are hidden", async () => {
  const { url } = await serve(({ url, headers }, response) =>
    response.writeHead(404).end(`Cannot POST ${url} as ${headers.authorization}`),
  );
  const keys = { url: `${url}/hooks/${SECRET}?sig=${SECRET}`, headers: { authorization: "Basic dTpwYXNzd29yZA==" } };
  const { error } = await send("webhook", keys, [notice()]);
  expect(error).toBe("HTTP 404: Cannot POST [redacted]?[redacted] as Basic [redacted]");
});

test("no notices, no request", async () => {
  const service = await hosted("slack");
  expect(await send("slack", service.keys, [])).toEqual({ accepted: [] });
  expect(service.requests).toEqual([]);
});
