import { expect, test } from "vitest";
import { readReply } from "../../src/agents/reply.ts";
import { createCheck, deleteService, toggleChecks, updateCheck } from "../../src/engine/manage/checks.ts";
import { describeNotice } from "../../src/output/message.ts";
import { checkIn } from "../support/agents.ts";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { live, range } from "../support/live.ts";
import { channel, check, world } from "../support/world.ts";

const DAY = 1440;
const reminder = (pace) => checkIn(`${pace}\nchecklist = false\nprompt = "Remind me to call Dana."`);

function reminding(toml) {
  const w = live(toml);
  w.agent = () => "Call Dana";
  return w;
}

test("any check runs once at its time, on the config's clock, or with the first run after it", async () => {
  const toml = `[settings]\ntimezone = "Asia/Tokyo"\n${check("soon", 'at = "2031-04-07 09:05"')}${check("past", 'at = "2031-04-07 07:00"')}`;
  const w = world(toml);
  await w.until("10:00");
  w.now -= 3 * 3_600_000;
  await w.until("10:00");
  expect(w.probes).toEqual(["09:00 past", "09:05 soon"]);
  await w.edit(toml.replace("09:05", "10:10")).until("10:30");
  expect(w.probes.slice(2)).toEqual(["10:10 soon"]);
});

test("a check that has had its one run does not go stale, and the reports say that it is done", async () => {
  const w = live(shell("once", "true", 'at = "2031-04-07 09:05"'));
  await w.runs(0);
  expect((await w.home.cli(["explain", "once"], w.clock())).stdout).toContain("It runs once, at 09:05.");
  expect(await w.runs(5, 30 * DAY)).toEqual([]);
  expect((await w.home.cli(["status"], w.clock())).code).toBe(0);
  expect(await w.home.json(["explain", "once"], w.clock())).toMatchObject({ text: expect.stringMatching(/done so/) });
  expect((await w.home.json(["get", "once"], w.clock())).task).toMatchObject({ state: { next_due_ms: null } });
});

test("a reminder is retried until its agent answers", async () => {
  const w = reminding(reminder('at = "2031-04-07 09:05"'));
  w.agent = () => (w.prompts.length < 3 ? { text: "", error: "overloaded" } : "Call Dana");
  expect(await w.runs(...range(0, 20))).toEqual(["news check-in"]);
  expect(w.prompts).toHaveLength(3);
});

test("a reminder whose agent is capped is sent as it was written", async () => {
  const w = reminding(`${reminder('at = "2031-04-07 09:05"')}[agents.main]\nmax_calls_per_day = 0`);
  await w.runs(5, 6, DAY);
  expect(w.news().filter((text) => text.endsWith("Remind me to call Dana."))).toHaveLength(1);
});

test("checklist = false reads no file, and needs a prompt; at needs a date", async () => {
  const w = reminding(reminder(""));
  w.home.write("HEARTBEAT.md", "- the bills");
  await w.runs(0);
  expect(w.prompts[0]).not.toMatch(/bills|checklist/i);
  w.home.write("heartbeat.toml", checkIn("checklist = false\n") + shell("x", "true", 'at = "15:00"'));
  expect((await w.home.cli(["validate"])).stderr).toMatch(/"prompt" is missing.*"at" is "15:00", but must be a time/s);
});

test("a scheduled check-in waits for its time, when it is new, turned on again or moved", async () => {
  const w = reminding(reminder('schedule = "0 15 * * *"'));
  expect(await w.runs(0, 1, 359)).toEqual([]);
  expect(await w.runs(360, 361)).toEqual(["news check-in"]);
  toggleChecks(w.place, ["check-in"], false);
  await w.runs(DAY + 400);
  toggleChecks(w.place, ["check-in"], true);
  expect(await w.runs(DAY + 401, 2 * DAY)).toEqual([]);
  w.home.write("heartbeat.toml", reminder('schedule = "0 8 * * *"'));
  expect(await w.runs(2 * DAY + 1)).toEqual([]);
  expect(await w.runs(3 * DAY - 60)).toEqual(["news check-in"]);
});

test("one that is added just before its time does not miss it", async () => {
  const w = reminding("");
  await w.runs(359);
  w.home.write("heartbeat.toml", reminder('schedule = "0 15 * * *"'));
  expect(await w.runs(360.02)).toEqual(["news check-in"]);
});

test.each(['schedule = "0 9 * * *"', 'every = "24h"'])("with %s, the same reply comes every day", async (pace) => {
  const w = reminding(reminder(pace));
  await w.runs(...[0.05, 0.01, 0.04, 0.02, 0].map((late, day) => day * DAY + late));
  expect(w.news()).toHaveLength(5);
});

test.each([
  ["turns off", (place) => toggleChecks(place, ["call"], false)],
  ["deletes", (place) => deleteService(place, "call")],
  ["edits", (place) => updateCheck(place, "call", () => ({ prompt: "Something else" }))],
])("if the agent %s its own check, the reply still goes to that check's channel, once", async (_, change) => {
  const w = live(channel("team") + channel("private"));
  const keys = { type: "agent", checklist: false, prompt: "Call Dana", channels: "private" };
  expect(createCheck(w.place, { name: "call", at: "9:05", ...keys }).check.entry.table.at).toBe("2031-04-07 09:05");
  w.agent = () => {
    change(w.place);
    return "Call Dana";
  };
  expect(await w.runs(0, 5, 6, 7)).toEqual(["news call -> private"]);
});

test("a slow call on one day does not make the next day's reply a repeat", async () => {
  const w = reminding(reminder('every = "24h"'));
  w.agent = () => {
    if (w.prompts.length === 1) w.setClock(4);
    return "Call Dana";
  };
  await w.runs(0, DAY);
  expect(w.news()).toHaveLength(2);
});

test("a section with a set time gets its reply on each turn, and the check-ins between repeat nothing", async () => {
  const w = reminding(checkIn());
  w.home.write("HEARTBEAT.md", "- Anything new?\n## Every morning at 7 AM\n- Remind me to call Dana.\n");
  expect(await w.runs(0, 30)).toEqual(["news check-in"]);
  expect(await w.runs(DAY - 120, DAY - 90)).toEqual(["news check-in"]);
  const saysSo = w.prompts.map((prompt) => prompt.includes('"Every morning at 7 AM" is due again'));
  expect(saysSo).toEqual([false, false, true, false]);
});

test("whoever makes a reminder for a time that is past is warned", async () => {
  const w = live("");
  const create = (name, at) => w.home.cli(["create", name, "--type", "agent", "--at", at], w.clock());
  expect((await create("late", "2030-04-07 15:00")).stderr).toContain('its "at", 2030-04-07 15:00, is already past');
  expect((await create("soon", "2031-04-07 15:00")).stderr).not.toContain("past");
});

test("news that was held says when it was found", () => {
  const since = Date.parse("2031-04-07T03:10:00Z");
  const sent = (minutes) =>
    describeNotice(
      { kind: "news", name: "inbox", message: "Pay", since },
      { sentAt: since + minutes * 60_000, zone: "UTC" },
    );
  expect([sent(1), sent(230)]).toEqual(["inbox: Pay", "inbox: Pay (found at 03:10)"]);
});

test.each([
  ["NO_REPLY", true],
  ["**NO_REPLY**", true],
  ["NO\\_REPLY.", true],
  ["NO_REPLY. Nothing new", true],
  ["Only newsletters.\nNO_REPLY", true],
  ["NO_REPLY@bank.example says that your card is blocked", false],
  ["Your card is blocked, says NO_REPLY", false],
  ["NO_REPLY has sent a bill", false],
])("the reply %j is silent: %s", (reply, silent) => {
  expect(readReply(reply, 300).silent).toBe(silent);
});

test("a bare number for --at is told how a time is written", async () => {
  const { stderr } = await scratchHome("").cli(["create", "tea", "--type", "agent", "--at", "9"]);
  expect(stderr).toMatch(/"at".*\d\d:\d\d/);
});
