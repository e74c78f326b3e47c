import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { wakeChecks } from "../../src/engine/manage/checks.ts";
import { describeNotice } from "../../src/output/message.ts";
import { checkIn, standInAgent } from "../support/agents.ts";
import { shell } from "../support/configs.ts";
import { live, range } from "../support/live.ts";

const DAY = 1440;
const DOWN = { text: "", error: "HTTP 529" };
const briefing = checkIn('schedule = "5 9 * * *"\nchecklist = false\nprompt = "Brief me."');
const reminder = checkIn('at = "2031-04-07 09:05"\nprompt = "Call Dana."');
const LOCAL = '\n[agents.local]\ntype = "command"\ncommand = "true"\n';
const mute = (w, length) => w.home.cli(["mute", "--all", "--for", length], w.clock());

test("one overload delays a briefing, and makes no alert", async () => {
  const w = live(briefing);
  w.agent = () => (w.prompts.length === 1 ? DOWN : "Sunny");
  expect(await w.runs(...range(0, 9))).toEqual(["news check-in"]);
  expect([w.news(), w.prompts.length]).toEqual([["Sunny"], 2]);
});

test("a briefing is shown its last replies as data, and may repeat them", async () => {
  const w = live(briefing);
  w.agent = () => "Sunny";
  await w.runs(0, 5, DAY + 5);
  expect(w.prompts[1]).toMatch(/Your last replies \(answer in full.*\n```data\n- 2031-04-07 09:05: Sunny\n/);
  expect(w.news()).toEqual(["Sunny", "Sunny"]);
});

test("after its grace the plain prompt comes, with the reason, and the next day's turn is on time", async () => {
  const w = live(briefing);
  w.agent = () => DOWN;
  expect(await w.runs(...range(0, 80, 5))).toEqual(["news check-in"]);
  expect(w.news()).toEqual(["(not read by the agent: HTTP 529)\nBrief me.\n(this was for 09:05)"]);
  expect(w.prompts).toHaveLength(6);
  w.agent = () => "Sunny";
  expect(await w.runs(DAY, DAY + 5)).toEqual(["news check-in"]);
});

test("neither an empty checklist nor HEARTBEAT_OK cancels a reminder, and a spent one is only in the log", async () => {
  const w = live(reminder);
  w.home.write("HEARTBEAT.md", "# Nothing\n");
  await w.runs(0, 5, 6);
  expect(w.news()).toEqual(["Call Dana."]);
  const shows = async (command) => (await w.home.cli([command], w.clock())).stdout.includes("check-in");
  expect(await Promise.all(["status", "list", "log"].map(shows))).toEqual([false, false, true]);
});

test.each([briefing, reminder])("what falls in a mute comes after it, and says when it was for", async (toml) => {
  const w = live(toml);
  w.agent = () => "Here it is";
  await mute(w, "2h");
  await w.runs(0, 5, 60, 121, 122);
  expect([w.news(), w.prompts.length]).toEqual([["Here it is\n(this was for 09:05)"], 1]);
});

test.each([
  [briefing, "Brief me."],
  [reminder, "Call Dana."],
])("what is due while the state cannot be saved comes as it was written, and costs no call", async (toml, prompt) => {
  const w = live(toml);
  await w.runs(0);
  const lock = `${w.home.dir}/.state/lock`;
  rmSync(lock, { recursive: true, force: true });
  w.home.write(lock, "");
  await w.runs(1, 5, 6, 7);
  expect([w.news(), w.prompts]).toEqual([[`(not read by the agent: the state cannot be saved)\n${prompt}`], []]);
});

test.each([
  ["quiet hours", 'quiet_hours = "09:00-11:00"', []],
  ["a channel that is down", "", ["console"]],
])("a reply that %s held says when it was for, and not when it was found", async (_, setting, down) => {
  const w = live(`[settings]\ntick = "5m"\n${setting}\n${reminder}`);
  w.agent = () => "Call her";
  w.down = new Set(down);
  await w.runs(0, 7);
  w.down.clear();
  await w.runs(121);
  const said = w.accepted.map((notice) => describeNotice(notice, { sentAt: notice.at, zone: "UTC" }));
  expect(said).toEqual(["check-in: Call her\n(this was for 09:05)"]);
});

test("a reminder whose call failed is given once, though the clock steps back before its time", async () => {
  const w = live(reminder);
  w.agent = () => (w.prompts.length === 1 ? DOWN : "Call her");
  await w.runs(0, 5, 1, 2, 3, 4, 5, 6, 7);
  expect([w.news(), w.prompts.length]).toEqual([["Call her"], 2]);
});

test("a step back of the clock does not repeat a briefing", async () => {
  const w = live(briefing);
  w.agent = () => "Sunny";
  await w.runs(0, 5, 10, 1, 5, 10);
  expect(w.news()).toEqual(["Sunny"]);
});

function withEvent() {
  const w = live('[[checks]]\nname = "cal"\ntype = "agenda"\nsource = "a.ics"\nremind_before = "20m"\nagent = "main"');
  const event = "UID:1\nSUMMARY:Dentist\nDESCRIPTION:Bring the card\nDTSTART:20310407T093000Z\nDTEND:20310407T100000Z";
  w.home.write("a.ics", `BEGIN:VCALENDAR\nBEGIN:VEVENT\n${event}\nEND:VEVENT\nEND:VCALENDAR\n`);
  return w;
}

test("an event's reminder is tried again, and HEARTBEAT_OK does not cancel it", async () => {
  const w = withEvent();
  w.agent = () => (w.prompts.length === 1 ? DOWN : "HEARTBEAT_OK");
  await w.runs(...range(5, 35, 5));
  expect(w.prompts).toEqual([
    expect.stringContaining("Bring the card"),
    expect.stringMatching(/Coming up.*Bring the card/s),
  ]);
  expect(w.news()).toEqual([expect.stringMatching(/^Coming up.*Dentist"$/)]);
});

test("an event's reminder comes while the state cannot be saved", async () => {
  const w = withEvent();
  w.home.write(`${w.home.dir}/.state/lock`, "");
  await w.runs(5, 10, 15, 20);
  expect([w.news(), w.prompts]).toEqual([[expect.stringMatching(/cannot be saved\)\nComing up.*Dentist"$/)], []]);
});

test("an event that is over after a mute is not coming up", async () => {
  const w = withEvent();
  await mute(w, "3h");
  await w.runs(5, 10, 100, 181);
  expect(w.news()).toEqual([expect.stringMatching(/^Late reminder.*Dentist"$/)]);
});

test("agents fall back in order, each under its own cap, and a broken one is told once", async () => {
  const w = live(
    `${checkIn('agent = ["main", "local"]')}[agents.main]\nmax_calls_per_day = 4${LOCAL}max_calls_per_day = 5`,
  );
  const asked = [];
  w.agent = (_, id) => (asked.push(id) && id === "main" ? DOWN : "HEARTBEAT_OK");
  await w.runs(...range(0, 150, 30));
  expect(asked.join(" ")).toBe(`${"main local ".repeat(4)}local`);
  expect(w.accepted.map(({ message }) => message)).toEqual([
    expect.stringMatching(/"main" keeps failing.*529/),
    expect.stringMatching(/cap of 4.*"local" is asked/),
    expect.stringMatching(/cap of 5.*no call/),
  ]);
});

test("a broken agent is one incident, and its recovery does not repeat the reply", async () => {
  const w = live(["a", "b", "c"].map((name) => checkIn().replace("check-in", name)).join(""));
  w.agent = () => DOWN;
  expect(await w.runs(0, 1, 31, 32)).toEqual([expect.stringMatching(/^failing [abc]$/)]);
  const other = w.accepted[0].name === "a" ? "b" : "a";
  expect((await w.home.cli(["explain", other], w.clock())).stdout).toContain('its agent "main" is what fails');
  w.agent = () => "Pay the bill";
  await w.runs(63);
  expect(w.accepted.filter(({ kind }) => kind === "recovered")).toMatchObject([{ message: "it works again" }]);
});

test("self-check notices a logout at its own interval", async () => {
  const w = live(`[[checks]]\nname = "self"\ntype = "self-check"${standInAgent()}`);
  await w.runs(0);
  w.agent = () => ({ text: "", error: "not logged in" });
  expect(await w.runs(30)).toEqual(["failing self"]);
});

test("self-check opens no incident for an outage that its live call finds to be over", async () => {
  const w = live(`${checkIn()}[[checks]]\nname = "self"\ntype = "self-check"${standInAgent()}`);
  w.agent = () => DOWN;
  await w.runs(0, 1, 32, 33);
  w.agent = (prompt) => /echo\w+$/.exec(prompt)?.[0] ?? "HEARTBEAT_OK";
  expect(await w.runs(70, 71, 101)).toEqual([expect.stringMatching(/^recovered/)]);
});

test("self-check opens no second incident when an outage ends, but one for an agent that keeps breaking", async () => {
  const w = live(
    `${checkIn('every = "10m"')}[[checks]]\nname = "self"\ntype = "self-check"\nexecution_test = false\nevery = "1m"${standInAgent()}`,
  );
  w.agent = () => DOWN;
  await w.runs(0, 1, 11, 12);
  w.agent = () => "HEARTBEAT_OK";
  expect((await w.runs(24, 25, 26)).filter((notice) => notice.startsWith("failing"))).toEqual([]);
  w.agent = () => DOWN;
  await w.runs(35, 36);
  w.agent = () => "HEARTBEAT_OK";
  await w.runs(47, 48, 49);
  expect(w.accepted.filter(({ name }) => name === "self").at(-1)).toMatchObject({ kind: "failing" });
});

test("two wakes keep both reasons", async () => {
  const w = live(checkIn());
  for (const why of ["the oven", "the door"]) wakeChecks(w.place, ["check-in"], why);
  await w.runs(0);
  expect(w.prompts).toEqual([expect.stringContaining("the oven; the door")]);
});

test("a check-in that waits for a change calls for its context, its files and its timed sections", async () => {
  const w = live(shell("v", "cat value") + checkIn('trigger = "changed"\ncontext = "v"\ninclude = "notes"'));
  w.home.write("HEARTBEAT.md", "- Look\n## Daily at 1 PM\n- Lunch\n");
  const counts = [];
  for (const [at, value, notes] of [
    [0, 1, 1],
    [30, 1, 1],
    [60, 2, 1],
    [90, 2, 2],
    [120, 2, 2],
    [240, 2, 2],
    [270, 2, 2],
  ]) {
    w.home.write("value", `${value}`);
    w.home.write("notes", `${notes}`);
    await w.runs(at);
    counts.push(w.prompts.length);
  }
  expect(counts).toEqual([1, 1, 2, 3, 3, 4, 4]);
  const oldValues = w.prompts.map((prompt) => /"v" before it changed:\n```data\n(.*)/.exec(prompt)?.[1]);
  expect(oldValues).toEqual([undefined, "ok: 1", undefined, undefined]);
});

test("a cooldown limits the calls of a changed trigger, and the agent is shown the old value", async () => {
  const w = live(shell("v", "cat value", 'trigger = "changed"\nagent = "main"\ncooldown_minutes = 30'));
  for (const at of [0, 10, 20, 30]) {
    w.home.write("value", `v${Math.min(at, 20)}`);
    await w.runs(at);
  }
  expect(w.prompts).toEqual([expect.anything(), expect.stringMatching(/before it changed.*\nv0\n.*\nv20\n.*\nv10\n/s)]);
});

test.each([
  ["is back to the old one", "v0", /\nv0\n\(before that, the newest first\)\nv1\n/],
  ["cannot be read", undefined, /\nv1\n/],
])("a value seen in a cooldown is passed on when that ends, though it then %s", async (_name, then, shown) => {
  const w = live(shell("v", "cat value", 'trigger = "changed"\nagent = "main"\ncooldown_minutes = 30\nevery = "20m"'));
  w.home.write("value", "v0");
  await w.runs(0);
  const path = w.home.write("value", "v1");
  await w.runs(20, 25);
  if (then) w.home.write("value", then);
  else rmSync(path);
  expect(w.prompts).toHaveLength(1);
  await w.runs(30);
  expect(w.prompts.slice(1)).toEqual([expect.stringMatching(shown)]);
  await w.runs(50, 70);
  expect(w.prompts).toHaveLength(2);
});

test("a timeout counts as the call before did, and a cost of 0 is told once", async () => {
  const toml = `${checkIn()}[agents.main]\nmax_cost_per_day = 0.5`;
  const w = live(toml);
  w.agent = () =>
    w.prompts.length < 4
      ? { text: "HEARTBEAT_OK", cost: w.prompts.length === 3 ? 0.3 : 0 }
      : { ...DOWN, timedOut: true };
  await w.runs(0, 30, 60, 90, 150);
  expect(w.prompts).toHaveLength(4);
  expect(w.news()).toEqual([expect.stringMatching(/cost of \$0,/), expect.stringMatching(/cap of \$0.50/)]);
});

test("the call of check counts", async () => {
  const { home } = live(checkIn() + standInAgent("echo HEARTBEAT_OK", "max_calls_per_day = 1"));
  expect((await home.json(["check", "check-in"])).message).toBe("nothing needs attention");
  expect((await home.json(["check", "check-in"])).message).toMatch(/cap of 1 call/);
});

test.each([
  ["", "phone"],
  ['channels = ["room", "phone"]', "room phone"],
  ['target = "room"', "room"],
])("with %j a reply goes to: %s", async (keys, to) => {
  const channel = (name, type) => `[[channels]]\nname = "${name}"\ntype = "${type}"\nurl = "http://127.0.0.1:9/x"\n`;
  const w = live(checkIn(keys) + channel("room", "slack") + channel("phone", "ntfy"));
  w.agent = () => "Your results are in";
  await w.runs(0);
  expect(w.accepted.map(({ channel }) => channel).join(" ")).toBe(to);
});

test("--at counts from now, and create says that quiet hours will hold it", async () => {
  const w = live('[settings]\nquiet_hours = "22:00-07:00"');
  const create = (name, at) =>
    w.home.json(["create", name, "--type", "agent", "--prompt", "Go", "--at", at], w.clock());
  expect((await create("a", "20m")).task.options.at).toMatch(/^2031-04-07 09:2[01]$/);
  expect((await create("b", "tomorrow 10:00")).task.options.at).toBe("2031-04-08 10:00");
  expect((await create("c", "23:00")).warning).toContain("quiet hours will hold it until 2031-04-08 07:00");
});

test("simulate shows the calls and the reminders", async () => {
  const others = ["x", "y"].map((name) => briefing.replace("check-in", name)).join("");
  const w = live(`${reminder}${others}[agents.main]\nmax_cost_per_day = 1`);
  const { calls, messages } = await w.home.json(["simulate"], w.clock());
  expect(calls.map(({ name }) => name).sort()).toEqual(["check-in", "x", "y"]);
  expect(messages).toMatchObject([{ text: expect.stringContaining("Call Dana.") }]);
});

test("simulate reaches a timed section that was not due at its first call", async () => {
  const w = live(checkIn());
  w.home.write("HEARTBEAT.md", "- Look\n## Daily at 9 PM\n- Lock up\n");
  const { calls, messages } = await w.home.json(["simulate"], w.clock());
  expect(messages).toEqual([]);
  expect(calls.length).toBeGreaterThanOrEqual(48);
});

test("simulate does not give a spent reminder again", async () => {
  const w = live(reminder + briefing.replace("check-in", "brief"));
  await w.runs(0, 5, 10);
  const { calls } = await w.home.json(["simulate"], w.clock());
  expect(calls.map(({ name }) => name)).toEqual(["brief"]);
});
