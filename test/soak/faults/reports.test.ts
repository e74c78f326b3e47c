// Seeded fleets on the real tick, whose reports are lost, late, repeated and from wrong clocks.
import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, MINUTE } from "../../../src/time/duration.ts";
import { fleet } from "../../support/fleet.ts";
import { IS_LONG } from "../../support/seeded.ts";
import { check } from "../../support/world.ts";

/** Its reports always arrive, so no other host's faults may show in what is said of it. */
const STEADY = "steady";
const HOSTS = ["a", "b", STEADY];
const FATES = ["arrives", "arrives", "refused", "vanishes", "unanswered", "late", "repeated"];

const turn = fc.record({
  flips: fc.integer({ min: 0, max: 5 }).map((die) => die === 0),
  fate: fc.constantFrom(...FATES),
  delay: fc.integer({ min: 1, max: 8 }),
});
const story = fc.record({
  skew: fc.constantFrom(0, -90 * MINUTE, 400 * DAY),
  minutes: fc.array(fc.tuple(turn, turn, turn), { minLength: 15, maxLength: 24 }),
});

test("every failure is told, and nothing false, whatever becomes of the reports", { timeout: 1_800_000 }, async () => {
  const seen = new Set();
  const property = fc.asyncProperty(story, async ({ skew, minutes }) => {
    const all = fleet(
      HOSTS,
      HOSTS.map((host) => check(`${host}-web`, `hosts = ["${host}"]`)).join(""),
      "default_cooldown_minutes = 10",
    );
    const { hub, hosts } = all;
    all.skew.a = skew;
    await all.minute();
    const outages = { a: [], b: [], [STEADY]: [] };
    const arrivals = { a: [hub.now], b: [hub.now], [STEADY]: [] };
    const calm = { fate: "arrives" };
    let delayed = [];

    // The calm at the end outlasts every delay, and the cooldown: "the damping of trouble that this channel already knows of".
    for (let minute = 0; minute < minutes.length + 22; minute++) {
      const turns = Object.fromEntries(HOSTS.map((host, index) => [host, minutes[minute]?.[index] ?? calm]));
      for (const host of HOSTS.filter((host) => turns[host].flips)) {
        const open = outages[host].find(({ until }) => until === undefined);
        if (open) open.until = hub.now + MINUTE;
        else outages[host].push({ since: hub.now });
        hosts[host].set(open ? "ok" : "failed", `${host}-web`);
      }
      for (const { report } of delayed.filter(({ due }) => due === minute)) all.arrive(report);
      delayed = delayed.filter(({ due }) => due > minute);
      all.carry = (report) => {
        const { fate, delay } = report.host === STEADY ? calm : turns[report.host];
        if (fate === "late" || fate === "repeated") delayed.push({ report, due: minute + delay });
        if (["arrives", "repeated", "unanswered"].includes(fate)) {
          all.arrive(report);
          arrivals[report.host].push(hub.now);
        }
        if (fate === "refused" || fate === "unanswered") throw new Error("no answer");
      };
      await all.minute();
    }

    for (const host of HOSTS) {
      const told = hub.accepted.filter(({ name }) => name === `${host}/${host}-web`);
      const own = outages[host];
      for (const { kind } of told) seen.add(kind);
      // The hub has each outage once: none is lost, and no repeated report makes another.
      const opened = hub.journal.notices.filter(
        ({ name, kind }) => name === `${host}/${host}-web` && kind === "failing",
      );
      expect(opened).toHaveLength(own.length);
      expect(told.some(({ at }) => at > own.at(-1)?.since)).toBe(own.length > 0);
      // The last word is true.
      const isDown = own.some(({ until }) => until === undefined);
      const last = told.findLast(({ kind }) => kind !== "missed");
      expect(last !== undefined && last.kind !== "recovered").toBe(isDown);
      expect(told[0]?.kind).not.toBe("recovered");
      if (host === STEADY && own[0]) expect(told[0]).toMatchObject({ kind: "failing", at: own[0].since + MINUTE });
      // A host is called silent only after three ticks without a report.
      for (const { at } of hub.accepted.filter(({ name, kind }) => name === host && kind === "failing")) {
        seen.add("silent");
        expect(arrivals[host].filter((time) => time <= at && time > at - 3 * MINUTE)).toEqual([]);
      }
      expect(hub.state.services.get(`${host}/`).incident).toBeUndefined();
    }
    expect(hub.accepted.filter(({ name }) => name.endsWith("/heartbeat"))).toEqual([]);
    expect(hosts[STEADY].accepted).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: IS_LONG ? 1000 : 12, endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(["failing", "recovered", "missed", "silent"]));
});
