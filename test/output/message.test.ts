import fc from "fast-check";
import { expect, test } from "vitest";
import { messageStatus, renderMessage, renderTitle } from "../../src/output/message.ts";
import { flood, message, NOW, news, notice, recovery } from "../support/send.ts";

const within = (length) => ({ fits: (text) => text.length <= length });

test.each([
  [{ status: "degraded" }, "root-disk degraded: 93% full (since 09:25)"],
  [{ holding: ["db", "api"] }, "root-disk failed: 93% full (since 09:25; holding alerts for db, api)"],
  [{ kind: "reminder", since: NOW - 90_000_000 }, "root-disk still failing: 93% full (since Fri 08:30, for 1 d 1 h)"],
  [
    { kind: "flapping", dampedUntil: NOW + 3_600_000 },
    "root-disk flapping, failed again: 93% full (since 09:25). Unless it gets worse, further changes are held back until 10:30, when you are told how it stands.",
  ],
  [{ kind: "flapping" }, "root-disk flapping, failed again: 93% full (since 09:25)"],
  [
    { kind: "missed", until: NOW, count: 2 },
    "root-disk failed 2 times between 09:25 and 09:30, and that is over: 93% full",
  ],
  [{ kind: "news", message: "one\r\ntwo\n", since: NOW }, "root-disk: one\ntwo"],
  [{ kind: "news", message: "held" }, "root-disk: held (found at 09:25)"],
  [{ message: "" }, "root-disk failed (since 09:25)"],
  [{ message: '"$&" {value} \x1b[31mred\nnext' }, 'root-disk failed: "$&" {value} red next (since 09:25)'],
])("%j", (fields, text) => {
  expect(renderMessage(message([notice(fields)]))).toBe(`[web-1] ${text}`);
});

test("a line break in a name or host starts no new line", () => {
  const hostile = message([notice({ name: "a\r\nBcc: x" })], { host: "h\n1" });
  expect(renderTitle(hostile)).toBe("[h 1] a Bcc: x failed");
  expect(renderMessage(hostile)).toBe("[h 1] a Bcc: x failed: 93% full (since 09:25)");
});

test("the title of news is its first words", () => {
  expect(renderTitle(message([news(`2 new emails:\n${"x".repeat(99)}`)]))).toMatch(
    /^\[web-1\] inbox: 2 new emails: x{45}…$/,
  );
});

test("long words are cut before any notice is left out, and use all the room", () => {
  const text = renderMessage(message([news("x".repeat(9000)), notice()]), within(2000));
  expect(text).toHaveLength(2000);
  expect(text).toMatch(/x…\nroot-disk failed: 93% full \(since 09:25\)$/);
});

test("the first notices are kept and the rest is counted", () => {
  const lines = renderMessage(message(flood()), within(300)).split("\n");
  expect(lines).toEqual([
    "[web-1] 60 failed",
    expect.stringMatching(/^check-0 failed: x{59}… /),
    expect.stringMatching(/^check-1 /),
    '… and 58 more; see "heartbeat notifications"',
  ]);
});

test("any message fits, after escaping, and splits no character", () => {
  const words = fc.tuple(fc.string({ unit: "binary" }), fc.nat(300)).map(([text, times]) => `&${text}`.repeat(times));
  const notices = fc.array(
    words.map((message) => notice({ message })),
    { minLength: 1, maxLength: 30 },
  );
  const ampersands = (text) => text.replaceAll("&", "&amp;");
  const property = fc.property(notices, fc.integer({ min: 100, max: 5000 }), (notices, limit) => {
    const text = renderMessage(message(notices), { escape: ampersands, ...within(limit) });
    expect(text.length).toBeLessThanOrEqual(limit);
    expect(text.isWellFormed()).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test("a message is as bad as the worst that is still so", () => {
  const over = [recovery(), notice({ kind: "missed" }), news("hello")];
  const degraded = [...over, notice({ status: "degraded" })];
  const statuses = [over, degraded, [...degraded, notice()]].map((notices) => messageStatus(message(notices)));
  expect(statuses).toEqual(["ok", "degraded", "failed"]);
});

test("a title names the services while they fit", () => {
  const title = (...names) => renderTitle(message(names.map((name) => notice({ name }))));
  expect(title("api", "db")).toBe("[web-1] 2 failed: api, db");
  expect(title("api", "x".repeat(64))).toBe("[web-1] 2 failed: api and 1 more");
  expect(title("x".repeat(64), "api")).toBe("[web-1] 2 failed");
});
