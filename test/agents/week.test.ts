/** A seeded week of an assistant: the real tick and the real check-ins, with a stand-in mailbox and agents. */
import { expect, test } from "vitest";
import { probe as realProbe } from "../../src/engine/run/real-world.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { formatLocal } from "../../src/time/zone.ts";
import { dice } from "../support/seeded.ts";
import { world } from "../support/world.ts";

const START = Date.UTC(2031, 3, 7);
const [TICK, COST, COST_CAP] = [10 * MINUTE, 0.06, 0.5];
const errand = (name, keys) => `[[checks]]\nname = "${name}"\ntype = "agent"\nchecklist = false\n${keys}\n`;
const during = (now, day, hour, hours) =>
  now >= START + day * DAY + hour * HOUR && now < START + day * DAY + (hour + hours) * HOUR;

test.each([1, 2])(
  "seed %i: nothing timed is lost, no cap is passed by more than a call, and calls are few",
  async (seed) => {
    const { fraction } = dice(seed);
    const sometime = () => START + Math.floor(fraction() * 6.8 * 1440) * MINUTE;
    const mails = Array.from({ length: 40 }, (_, index) => ({ at: sometime(), subject: `<mail ${index}>` }));
    // Three of them fall in the overload, the usage limit and the sleep.
    const reminders = [
      ...[1 * 24 + 7.2, 3 * 24 + 11, 4 * 24 + 5].map((hours) => START + hours * HOUR),
      sometime(),
      sometime(),
    ];
    const w = world(
      [
        '[settings]\ntimezone = "UTC"\ntick = "10m"',
        `[agents.main]\nmax_cost_per_day = ${COST_CAP}`,
        '[agents.local]\ntype = "command"\ncommand = "true"\nmax_calls_per_day = 10',
        '[defaults]\nagent = ["main", "local"]',
        '[[checks]]\nname = "inbox"\ntype = "shell-command"\ncommand = "true"\nagent = false\ntarget = "none"',
        errand("briefing", 'schedule = "0 7 * * *"\nprompt = "<briefing>"'),
        errand("check-in", 'trigger = "changed"\ncontext = "inbox"\nprompt = "<check-in>"'),
        ...reminders.map((at, index) =>
          errand(`r${index}`, `at = "${formatLocal(at, "UTC")}"\nprompt = "<reminder ${index}>"`),
        ),
      ].join("\n"),
      "2031-04-07 00:00",
    );

    const calls = [];
    async function callAgent({ agent: { id }, prompt }) {
      const [isOverloaded, isLimited, isDead] = [
        during(w.now, 1, 7, 0.5),
        during(w.now, 3, 6, 7),
        during(w.now, 1, 0, 58),
      ];
      const error =
        id === "local" ? isDead && "connection refused" : (isOverloaded && "HTTP 529") || (isLimited && "usage limit");
      calls.push({ id, day: Math.floor((w.now - START) / DAY), prompt, error });
      if (error) return { text: "", error };
      return {
        text: /<briefing>|<reminder \d>/.exec(prompt)?.[0] ?? "HEARTBEAT_OK",
        cost: id === "main" ? COST : undefined,
      };
    }
    async function probe(snapshot, claimed, agent) {
      if (agent) return realProbe(snapshot, claimed, agent, w.now);
      const fresh = mails.filter(({ at }) => at <= w.now && at > (claimed.before.memo ?? 0));
      const value = fresh.map(({ subject }) => subject).join("\n");
      return {
        result: { status: "ok", message: `${fresh.length} new`, value, news: value || undefined, memo: w.now },
        duration: 0,
      };
    }
    for (; w.now < START + 7 * DAY; w.now += TICK) {
      if (!during(w.now, 4, 1, 8)) await w.run(({ act }) => ({ probe, act: { ...act, callAgent } }));
    }

    const told = (words) => w.accepted.filter(({ kind, message }) => kind === "news" && message.includes(words));
    expect(told("<briefing>").map(({ at }) => Math.floor((at - START) / DAY))).toEqual([0, 1, 2, 3, 4, 5, 6]);
    for (const [index, due] of reminders.entries()) {
      const latest = during(due, 4, 1, 8) ? START + 4 * DAY + 9 * HOUR : due + 2 * TICK;
      expect(told(`<reminder ${index}>`).map(({ at }) => at >= due && at <= latest)).toEqual([true]);
    }
    const answered = calls.filter(({ error }) => !error);
    expect(mails.filter(({ subject }) => !answered.some(({ prompt }) => prompt.includes(subject)))).toEqual([]);
    for (let day = 0; day < 7; day++) {
      const count = (some, id) => some.filter((call) => call.id === id && call.day === day).length;
      expect(count(answered, "main") * COST).toBeLessThanOrEqual(COST_CAP + COST);
      expect(count(calls, "local")).toBeLessThanOrEqual(10);
    }
    expect(calls.length).toBeLessThanOrEqual((7 * 48) / 3);
  },
);
