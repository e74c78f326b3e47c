import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emptyState } from "../../src/core/model/state.ts";
import { formatState, parseState, parseStateOrSpare } from "../../src/store/state-format.ts";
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

describe("what services have in common", () => {
  const last = { at: 5, status: "ok", message: "fine", duration: 1 };
  const service = (id, more) => ({ id, name: id, watchedSince: 1, recent: "o", subscriptions: [], ...more });
  const check = (id, more) => service(id, { configPath: "/some.toml", check: { fingerprint: id, last, ...more } });
  const services = [
    service("job"),
    check("first", { lastSuccess: 5, memo: 7 }),
    check("same", { lastSuccess: 5, memo: { lastSuccess: null } }),
    check("other", { memo: null, last: { ...last, status: "failed", value: "" } }),
    check("new", { last: undefined }),
  ];
  const state = { ...emptyState("a"), services: new Map(services.map((one) => [one.id, one])) };

  test("is stored once, and each gets back its own", () => {
    const text = formatState(state);
    expect(text.match(/some\.toml|fine/g)).toEqual(["some.toml", "fine"]);
    expect(parseState(text)).toEqual({ state, version: 3, lost: 0 });
  });

  test("is not shared in memory", () => {
    const { services } = parseState(formatState(state)).state;
    services.get("first").check.last.message = "changed";
    expect(services.get("same").check.last.message).toBe("fine");
  });

  test("gives the same text again, so that an unchanged state is not saved", () => {
    const text = formatState(parseState(formatState(state)).state);
    expect(formatState(parseState(text).state)).toBe(text);
  });

  test("is taken from the spare copy where it is damaged", () => {
    const text = formatState(state);
    const found = parseStateOrSpare(text.replace('"watchedSince":1', '"watchedSince":[]'), false, () => text);
    expect(found).toMatchObject({ isDamaged: true, isSpare: true, lost: 0 });
  });
});
