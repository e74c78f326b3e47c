import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyConfig } from "../../src/config/load.ts";
import { spanEvent } from "../../src/core/model/events.ts";
import { emptyState } from "../../src/core/model/state.ts";
import { latestOutages, totalsOf } from "../../src/core/report/days.ts";
import { historyOf } from "../../src/core/report/uptime.ts";
import { readHistory } from "../../src/engine/report/status.ts";
import { readRecentHistory } from "../../src/engine/report/status-page.ts";
import { ensureFolder, privatePath } from "../../src/store/folder.ts";
import { readPast } from "../../src/store/log/read.ts";
import { addToLog, tidyLog } from "../../src/store/log/write.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { scratchFolder } from "../support/home.ts";

/** Two days before Berlin's clocks change. */
const START = Date.parse("2031-03-28T10:00:00Z");

function host(zone = "Europe/Berlin") {
  const dir = scratchFolder();
  ensureFolder(dir);
  const service = { id: "db", name: "db", watchedSince: START - 500 * DAY, streak: { status: "ok" } };
  const state = { ...emptyState("a"), services: new Map([["db", service]]), coverage: [[service.watchedSince, START]] };
  const snapshot = { config: { ...emptyConfig("c"), zone, tick: MINUTE }, state, now: START, dir };
  const spans = [];
  const log = (status, since, until, incident = `${since}`) => {
    const own = { service: "db", name: "db", incident, message: `née ${status}` };
    spans.push({ ...own, status, since, until });
    const events = incident === `${since}` ? [{ ...own, kind: "recovered", since, at: until }] : [];
    addToLog(dir, [spanEvent(spans.at(-1)), ...events]);
  };
  const shown = () => {
    const { uptimes, outages, messageOf } = readRecentHistory(snapshot);
    const { latest, count } = outages([service]);
    const worded = latest.toReversed().map(({ outage }) => ({ ...outage, message: messageOf(service, outage) }));
    return { uptimes: uptimes(service), latest: worded, count };
  };
  /** From all that was logged, with no file. */
  const whole = () => historyOf(snapshot, { spans });
  const expected = () => {
    const [{ days }, { uptime, outages }] = [readRecentHistory(snapshot), whole()];
    const all = outages(service).filter(({ until = Infinity }) => until >= days[0].from);
    return {
      uptimes: days.map(({ from, to }) => uptime(service, from, to)),
      latest: all.slice(-15),
      count: all.length,
    };
  };
  const tidy = () => tidyLog(dir, snapshot.now);
  return { snapshot, service, log, shown, whole, expected, tidy, file: (name) => privatePath(dir, `log/${name}`) };
}

test("the summaries, with what was logged after them, give what the whole log gives", () => {
  const step = fc.record({
    lasts: fc.constantFrom(MINUTE, 7 * MINUTE, HOUR, 5 * HOUR, 30 * HOUR, 45 * DAY),
    status: fc.constantFrom("ok", "ok", "ok", "failed", "failed", "degraded", "maintenance", "unwatched"),
    oddity: fc.constantFrom("gap", "logged twice", "tidied", "tidied", ...Array(6).fill("none")),
  });
  const property = fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
    const { snapshot, service, log, shown, expected, tidy } = host();
    let incident: string | undefined;
    for (const { lasts, status, oddity } of steps) {
      const [since, until] = [snapshot.now, snapshot.now + lasts];
      snapshot.now = until;
      if (oddity === "gap") snapshot.state.coverage.push([until, until]);
      else snapshot.state.coverage.at(-1)[1] = until;
      incident = status === "ok" || status === "unwatched" ? undefined : (incident ?? `${since}`);
      if (status === "failed" || status === "degraded") {
        service.incident = {
          id: incident,
          since: Number(incident),
          status,
          statusSince: since,
          message: `née ${status}`,
        };
        expect(shown()).toEqual(expected());
        service.incident = undefined;
      }
      for (let times = oddity === "logged twice" ? 2 : 1; status !== "ok" && times > 0; times--)
        log(status, since, until, incident);
      if (oddity === "tidied") tidy();
      expect(shown()).toEqual(expected());
    }
  });
  fc.assert(property, { seed: 18, numRuns: 4 });
});

test.each(["Europe/Berlin", "Asia/Kathmandu"])("flapping is added up, and changes no figure in %s", (zone) => {
  const { snapshot, service, log, shown, whole, expected, tidy } = host(zone);
  const first = START - 30 * DAY - 5 * HOUR;
  for (let at = first; at < first + 15 * HOUR; at += 3 * MINUTE) log(at % 7 ? "failed" : "degraded", at, at + MINUTE);
  tidy();
  snapshot.now += 10 * MINUTE;
  expect(readPast(snapshot.dir, 0, () => false).spans.length).toBeLessThan(150);
  expect(shown()).toEqual({ ...expected(), count: 300 });
  const lastMonth = (history) => history.uptime(service, snapshot.now - 30 * DAY, snapshot.now);
  expect(lastMonth(readHistory(snapshot))).toEqual(lastMonth(whole()));
});

test("of many services, the latest outages are listed, after one that still lasts", () => {
  const { snapshot } = host();
  const services = Array.from({ length: 40 }, (_, index) => ({ id: `s${index}`, watchedSince: 0, streak: {} }));
  const spans = services.flatMap(({ id }, index) =>
    [1, 2].map((turn) => {
      const since = START - (index + 1) * HOUR - turn * MINUTE;
      return { service: id, name: id, incident: `${since}`, status: "failed", since, until: since + 1, message: "" };
    }),
  );
  services[39].incident = {
    id: "open",
    status: "failed",
    since: START - 39.5 * HOUR,
    statusSince: START - 39.5 * HOUR,
  };
  snapshot.state.services = new Map(services.map((service) => [service.id, service]));
  const [history, from] = [historyOf(snapshot, { spans }), START - 9 * DAY];
  const totals = services.map((service) => totalsOf(history, service, from, START));
  const { latest, count } = latestOutages(history, totals, from);
  expect(count).toBe(81);
  expect(latest.map(({ service }) => service.id).join(" ")).toBe("s39 s0 s0 s1 s1 s2 s2 s3 s3 s4 s4 s5 s5 s6 s6");
});

test("a day that has its summary is not read for a page's figures", () => {
  const { log, shown, tidy, file } = host();
  for (let hour = 40; hour > 0; hour--) log("failed", START - hour * HOUR, START - hour * HOUR + MINUTE);
  tidy();
  const day = file("2031-03-26.jsonl");
  writeFileSync(day, readFileSync(day, "utf8").replace('"failed"', '"spoilt"'));
  log("failed", START - MINUTE, START);
  expect(shown().count).toBe(41);
});

test("a trimmed log, a half-written line and a damaged summary change no figure", () => {
  const { log, shown, expected, tidy, file } = host();
  for (const days of [450, 3, 2]) log("failed", START - days * DAY, START - days * DAY + HOUR);
  tidy();
  appendFileSync(file("2031-03-28.jsonl"), '\n{"kind":"span","serv');
  log("degraded", START - 3 * HOUR, START - 2 * HOUR);
  expect(shown()).toEqual({ ...expected(), count: 3 });
  writeFileSync(file("2031-03-26.summary"), '{"service":[]}');
  expect(shown()).toEqual({ ...expected(), count: 3 });
});
