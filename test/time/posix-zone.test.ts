import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { readPosixZone } from "../../src/time/posix-zone.ts";
import { scratchHome } from "../support/home.ts";

/** Each hour of a leap year. */
const HOURS = Array.from({ length: 366 * 24 }, (_, hour) => Date.UTC(2032, 0, 2, hour));

// BSD's date cannot read a list of times.
test
  .runIf(process.platform === "linux")
  .each([
    "EST5",
    "UTC+3",
    "<+03>-3",
    "IST-5:30",
    "CET-1CEST,M3.5.0,M10.5.0/3",
    "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
    "<-02>2<-01>,M3.5.0/-1,M10.5.0/0",
    "IST-1GMT0,M10.5.0,M3.5.0/1",
    "AAA3BBB,J60,300/26",
  ])("%s gives the times that date gives", (TZ) => {
  const input = HOURS.map((at) => `@${at / 1000}\n`).join("");
  const printed = execFileSync("date", ["-f", "-", "+%FT%T"], { input, encoding: "utf8", env: { TZ } });
  const offsets = readPosixZone(TZ);
  expect(HOURS.map((at) => new Date(at + offsets(at)).toISOString().slice(0, 19))).toEqual(printed.trim().split("\n"));
});

test.each(["", "UTC", "Europe/Berlin", "Etc/GMT+3", "EST5EDT", ":/etc/localtime"])("%j is left to the runtime", (TZ) =>
  expect(readPosixZone(TZ)).toBeUndefined(),
);

test.each([
  ["EST5", "05:00"],
  ["CET-1CEST,M3.5.0,M10.5.0/3", "12:00"],
])("the command follows TZ=%s", async (TZ, time) => {
  const { write, json } = scratchHome();
  write("heartbeat.toml", '[[checks]]\nname = "a"\ntype = "shell-command"\ncommand = "true"\n');
  const report = await json(["validate"], { at: "2031-04-05T10:00:00Z", env: { TZ } });
  expect(report).toMatchObject({ local_time: `2031-04-05 ${time}`, timezone: `TZ=${TZ}` });
});
