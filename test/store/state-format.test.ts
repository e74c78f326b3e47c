import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatState, parseState } from "../../src/store/state-format.ts";
import { ROOT } from "../support/home.ts";

const released = () => JSON.parse(readFileSync(`${ROOT}/fixtures/release-1/records/.state/state.json`, "utf8"));
const parse = (file) => parseState(JSON.stringify(file));

const alert = {
  incident: "a",
  name: "web",
  since: 1,
  about: "a",
  kind: "failing",
  status: "failed",
  at: 2,
  reminders: 0,
};
const owed = { incident: "b", status: "failed", message: "down" };
const missed = { ...owed, incident: "c", count: 2, since: 3, until: 4 };

test.each([
  ["untold", undefined, {}],
  ["alerted", alert, { lastAlert: alert }],
  ["alerted", { ...alert, unansweredClears: 0, escalatedAt: 2 }, { lastAlert: { ...alert, worsenedAt: 2 } }],
  ["clearing", { ...alert, unansweredClears: 2 }, { lastAlert: alert, unanswered: 2 }],
  ["cleared", { ...alert, unansweredClears: 1, over: "announced" }, { lastAlert: alert }],
  ["lapsed", { ...alert, over: "silent" }, { lastAlert: alert }],
])("a link of version 1 becomes a subscription that is %s", (phase, told, rest) => {
  const file = released();
  file.services[0].links = [{ channel: "ops", told, owed, missed }];
  const { state, lost } = parse(file);
  expect(lost).toBe(0);
  expect(state.services.get("web").subscriptions).toEqual([{ channel: "ops", phase, owed, missed, ...rest }]);
  expect(parseState(formatState(state))).toEqual({ state, version: 3, lost: 0 });
});

test("the other renamed fields keep their values", () => {
  const file = released();
  const claim = { owner: "a", token: "a", deadline: 5 };
  file.services[0].incident.turns = 3;
  file.channels[0][1].lease = claim;
  const { services, channels } = parse(file).state;
  expect(services.get("web")).toMatchObject({ configPath: file.services[0].config, incident: { revision: 3 } });
  expect(channels.get("ops").claim).toEqual(claim);
});

test.each([null, { id: "web" }, { ...released().services[0], links: [7] }])(
  "damaged service %# harms only itself",
  (entry) => {
    const file = released();
    const { state } = parse(file);
    state.services.delete("web");
    file.services[0] = entry;
    expect(parse(file)).toEqual({ state, version: 1, lost: 1 });
  },
);
