// Telegram and PagerDuty through the CLI, against stand-ins that keep their rules for reading.
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { channelToml, hosted, SECRET } from "../support/hosted.ts";
import { conflictOf } from "../support/send.ts";
import { eventually, serve } from "../support/servers.ts";

const WEB = '[[checks]]\nname = "web"\ntype = "shell-command"\ncommand = "false"\n';
const CHAT = -100123;

async function telegram() {
  let [updates, id] = [[], 700];
  const sent = [];
  const { url } = await serve((request, response) => {
    const { offset = 0, text } = JSON.parse(request.body);
    if (request.url.endsWith("/sendMessage"))
      return response.end(JSON.stringify({ ok: true, result: { message_id: sent.push(text) } }));
    // An offset deletes what is before it, for every reader.
    updates = updates.filter(({ update_id }) => update_id >= offset);
    response.end(JSON.stringify({ ok: true, result: updates.slice(0, 100) }));
  });
  const say = (text, { from = { id: 7, username: "alice" }, chat = CHAT, to = 1 } = {}) =>
    updates.push({
      update_id: id++,
      message: { from, chat: { id: chat }, text, reply_to_message: { message_id: to } },
    });
  const keys = { api_url: url, token: `12345:${SECRET}`, chat_id: CHAT, replies: true, allowed_users: [7] };
  return { sent, say, keys };
}

test("a Telegram reply counts only from an allowed user, in the chat, to the alert", async () => {
  const { sent, say, keys } = await telegram();
  // The second channel shares the bot, and must not take the first one's updates.
  const other = channelToml("telegram", { ...keys, name: "other", chat_id: 5, after: "9h" });
  const { cli } = scratchHome(WEB + other + channelToml("telegram", keys));
  await cli(["run"]);
  expect(sent).toEqual([expect.stringMatching(/web failed.*\n\nReply with: ack, mute 1h, recheck$/)]);
  for (let junk = 0; junk < 150; junk++) say("mute 9h", { from: { id: 8, username: "7" } });
  say("mute 9h", { chat: 6 });
  say("mute 9h", { to: 99 });
  say("ack is what I would say");
  say("fix");
  say("Ack 2h");
  await cli(["run"]);
  await cli(["run"]);
  expect(sent).toHaveLength(2);
  expect(sent[1]).toMatch(/"fix" is not among the buttons.*alice took web/s);
  expect((await cli(["log"])).stdout.match(/ reply +.*/g)).toEqual([
    expect.stringContaining('"fix" from alice did nothing'),
    expect.stringContaining('"ack 2h" from alice'),
  ]);
  expect((await cli(["explain", "web"])).stdout).toContain("Each run asks it for replies.");
});

test("test-alert --wait hears a Telegram reply, and needs a channel that takes one", async () => {
  const { sent, say, keys } = await telegram();
  const waiting = scratchHome(channelToml("telegram", keys)).cli(["test-alert", "--wait"]);
  await eventually(() => sent.length);
  say("ack");
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringContaining('heard   telegram: "ack"') });
  expect(await scratchHome("").cli(["test-alert", "--wait"])).toMatchObject({ code: 2 });
});

async function paged() {
  const events = await hosted("pagerduty");
  const incident = { id: "Q1", status: "triggered", acknowledgements: [] };
  const { url } = await serve(({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, "http://pagerduty");
    if (headers.authorization !== `Token token=${SECRET}` || pathname !== "/incidents")
      return response.writeHead(401).end();
    const isMatch =
      searchParams.get("incident_key") === events.bodies[0].dedup_key &&
      searchParams.get("statuses[]") === incident.status;
    response.end(JSON.stringify({ incidents: isMatch ? [incident] : [] }));
  });
  const home = scratchHome(WEB + channelToml("pagerduty", { ...events.keys, api_key: SECRET, api_url: url }));
  await home.cli(["run"]);
  const acknowledge = (acknowledger) =>
    Object.assign(incident, {
      status: "acknowledged",
      acknowledgements: [{ at: "2031-04-07T09:00:00Z", acknowledger }],
    });
  const ackAfterRun = () => home.cli(["run"]).then(async () => (await home.json(["explain", "web"])).ack);
  return { ...home, acknowledge, ackAfterRun, actions: () => events.bodies.map(({ event_action }) => event_action) };
}

test("PagerDuty's acknowledgement is ours, once", async () => {
  const { cli, acknowledge, ackAfterRun, actions } = await paged();
  acknowledge({ type: "user_reference", summary: "bob" });
  expect(await ackAfterRun()).toMatchObject({ by: "bob" });
  await cli(["ack", "web", "--undo"]);
  expect(await ackAfterRun()).toBeNull();
  expect(actions()).toEqual(["trigger", "resolve", "trigger"]);
});

test("an acknowledgement that lapses in PagerDuty is left to page again there", async () => {
  const { cli, acknowledge, ackAfterRun, actions } = await paged();
  const lapse = Date.now() + 600_000;
  const incident = acknowledge({ type: "user_reference", summary: "bob" });
  Object.assign(incident, { pending_actions: [{ type: "unacknowledge", at: new Date(lapse).toISOString() }] });
  expect(await ackAfterRun()).toMatchObject({ by: "bob" });
  await cli(["run"], { at: lapse + 60_000 });
  expect(actions()).toEqual(["trigger"]);
});

test("our acknowledgement is sent to PagerDuty, and does not come back", async () => {
  const { cli, acknowledge, ackAfterRun, actions } = await paged();
  await cli(["ack", "web"]);
  await cli(["run"]);
  acknowledge({ type: "service_reference", summary: "heartbeat" });
  await cli(["ack", "web", "--undo"]);
  expect(await ackAfterRun()).toBeNull();
  expect(actions()).toEqual(["trigger", "acknowledge", "resolve", "trigger"]);
});

test.each([
  ["ntfy", { topic: "a", reply_topic: "a" }, "reply_topic"],
  ["ntfy", { topic: "a", buttons: ["ack"] }, "buttons"],
  ["ntfy", { topic: "a", reply_topic: "b", buttons: ["ack", "ack 1h", "recheck", "fix"] }, "buttons"],
  ["telegram", { token: "1:a", chat_id: 1, replies: true }, "replies"],
])("%s refuses %j", (type, keys, key) => {
  expect(conflictOf(type, keys).key).toBe(key);
});
