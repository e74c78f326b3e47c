import { expect, test } from "vitest";
import { parsePluginOutput } from "../../src/checks/nagios.ts";

test("text and performance data are told apart on every line", () => {
  expect(parsePluginOutput("DISK OK - fine | a=1\r\nfirst\nsecond | b=2\nc=3\n")).toEqual({
    summary: "DISK OK - fine",
    longText: "first\nsecond",
    perfdata: [
      { label: "a", value: 1 },
      { label: "b", value: 2 },
      { label: "c", value: 3 },
    ],
  });
});

test.each([
  ["/=2643MB;5948;5958;0;5968", { label: "/", value: 2643, unit: "MB", warn: "5948", crit: "5958", min: 0, max: 5968 }],
  ["'free space'=56%;;~:10", { label: "free space", value: 56, unit: "%", crit: "~:10" }],
  ["'it''s'=-0.5s;@10:20", { label: "it's", value: -0.5, unit: "s", warn: "@10:20" }],
  ["lag=U;1", { label: "lag", value: null, warn: "1" }],
  ["load=0,25;1,5", { label: "load", value: 0.25, warn: "1.5" }],
  ["time=1e-3s", { label: "time", value: 0.001, unit: "s" }],
  ["words state=UP v=1.2.3 =4 n=7c", { label: "n", value: 7, unit: "c" }],
])("%s is read", (data, measurement) => {
  expect(parsePluginOutput(`OK|${data}`).perfdata).toStrictEqual([measurement]);
});
