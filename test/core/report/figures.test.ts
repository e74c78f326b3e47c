import { expect, test } from "vitest";
import { figuresOf } from "../../../src/core/report/figures.ts";
import { historyOf } from "../../../src/core/report/uptime.ts";
import { reportJson } from "../../../src/output/report.ts";
import { parsePeriod } from "../../../src/time/period.ts";
import { channel, check, world } from "../../support/world.ts";

const TICK = 10 * 60_000;
const within = (at, [since, until]) => Date.parse(since) <= at && at < Date.parse(until);

/** Berlin's clocks go forward on 30 March 2031. */
const MARCH = ["2031-02-28T23:00Z", "2031-03-31T22:00Z"];
const GAP = ["2031-03-10T02:00Z", "2031-03-10T11:00Z"];
const MAINTENANCE = ["2031-03-20T21:00Z", "2031-03-20T23:00Z"];
const OUTAGES = {
  shop: [
    ["2031-02-28T22:00Z", "2031-03-01T00:30Z"],
    ["2031-03-10T01:00Z", "2031-03-10T12:00Z"],
    ["2031-03-30T00:00Z", "2031-03-30T03:00Z"],
    ["2031-03-31T21:30Z", "2031-03-31T23:00Z"],
  ],
  db: [
    ["2031-03-20T20:20Z", "2031-03-20T22:00Z"],
    ["2031-03-20T22:20Z", "2031-03-20T22:40Z"],
  ],
  mail: [],
};

/** Tick by tick, from the script alone. */
function counted(service) {
  const downtimes = OUTAGES[service].map(() => 0);
  let [known, unknown] = [0, 0];
  for (let at = Date.parse(MARCH[0]); within(at, MARCH); at += TICK) {
    const outage = OUTAGES[service].findIndex((outage) => within(at, outage));
    if (within(at, GAP)) unknown += 600;
    else known += 600;
    if (outage >= 0 && !within(at, GAP) && !(service === "db" && within(at, MAINTENANCE))) downtimes[outage] += 600;
  }
  const downtime = downtimes.reduce((sum, seconds) => sum + seconds, 0);
  return {
    service,
    uptime: expect.closeTo(1 - downtime / known, 10),
    incidents: downtimes.filter(Boolean).length,
    downtime_seconds: downtime,
    longest_seconds: Math.max(0, ...downtimes),
    unknown_seconds: unknown,
  };
}

test("a month with a clock change, a gap and a maintenance gives the figures of a plain count", async () => {
  const checks = check("mail") + check("db", 'maintenance = "2031-03-20 22:00-24:00"') + check("shop");
  const w = world(
    `[settings]\ntimezone = "Europe/Berlin"\ntick = "10m"${checks}${channel("chat")}`,
    "2031-02-28 20:00",
  );
  for (; w.now < Date.parse("2031-04-01T02:00Z"); w.now += TICK) {
    for (const [name, outages] of Object.entries(OUTAGES))
      w.set(outages.some((outage) => within(w.now, outage)) ? "failed" : "ok", name);
    if (!within(w.now, GAP)) await w.run();
  }
  const period = parsePeriod({ month: "2031-03" }, "Europe/Berlin", w.now);
  const { services, ...rest } = reportJson(figuresOf(historyOf(w.snapshot(), w.journal), period));

  expect(services.filter(({ service }) => service !== "heartbeat")).toEqual(["shop", "db", "mail"].map(counted));
  expect(rest).toEqual({
    since: "2031-02-28T23:00:00Z",
    until: "2031-03-31T22:00:00Z",
    gaps: [{ since: "2031-03-10T02:00:00Z", until: "2031-03-10T11:00:00Z", duration_seconds: 9 * 3600 }],
  });
});
