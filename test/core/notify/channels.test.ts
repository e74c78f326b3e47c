import { describe, expect, test } from "vitest";
import { channel, check, world } from "../../support/world.ts";

const every = (name, keys = "") => check(name, `every = "1m"\n${keys}`);
const pager = (name, keys = "") => `\n[[channels]]\nname = "${name}"\ntype = "pagerduty"\nrouting_key = "k"\n${keys}\n`;
const mirror = '\n[[channels]]\ntype = "alertmanager"\nurls = ["http://127.0.0.1:9093"]\n';
const minutesOf = (notices) => [...new Set(notices.map(({ at }) => (at - notices[0].at) / 60_000))];

function refusing(toml, name, refusal = { permanent: true }) {
  const w = world(toml).set("failed", "web");
  w.down.add(name);
  return Object.assign(w, { refusal });
}

describe("a channel that refuses for good", () => {
  test("is tried after 1, 2, 5, 15 and then every 60 minutes", async () => {
    const w = refusing(every("web") + channel("ops"), "ops");
    await w.until("11:30");
    expect(minutesOf(w.refused)).toEqual([0, 1, 3, 8, 23, 83, 143]);
  });

  test("is tried at once for a new urgent notice, once, and not for another", async () => {
    const w = refusing(every("web") + every("api") + every("db", "urgent = true") + channel("ops"), "ops");
    await w.until("09:29");
    await w.set("failed", "api").until("09:39");
    await w.set("failed", "db").until("10:00");
    expect(minutesOf(w.refused)).toEqual([0, 1, 3, 8, 23, 40]);
  });

  test("is tried at once for any new notice, if it objected only to another", async () => {
    const w = world(every("web") + every("api") + channel("ops")).set("failed", "web");
    const send = async (_config, { name }, { notices }) => {
      const rejectedNotices = notices.filter(({ name }) => name === "web");
      const accepted = notices.filter((notice) => !rejectedNotices.includes(notice));
      return { channel: name, accepted, rejectedNotices, error: "HTTP 400", permanent: true };
    };
    for (let run = 0; run < 10; run++, w.now += 60_000) await w.run(() => ({ send }));
    expect(await w.set("failed", "api").run(() => ({ send }))).toEqual(["09:10 failing api"]);
  });

  test.each([{ permanent: true }, { wait: 600_000 }])("is never paused if it is a mirror: %o", async (refusal) => {
    const w = refusing(`[settings]\ntick = "1m"${every("web")}${mirror}`, "alertmanager", refusal);
    await w.until("09:05");
    expect(minutesOf(w.refused)).toEqual([0, 1, 2, 3, 4, 5]);
  });
});

test("a refusal is forgiven once only a reminder in its cooldown is left", async () => {
  const w = world(every("web") + channel("ops") + channel("other")).set("failed", "web");
  await w.run();
  w.down.add("ops");
  expect(await w.set("ok", "web").until("09:05")).toContain("09:03 failing heartbeat -> other");
  w.down.clear();
  expect(await w.set("failed", "web").until("09:08")).toContain("09:06 recovered heartbeat -> other");
});

test("a dead channel keeps its latest news, and is told how many items were dropped", async () => {
  const w = refusing(every("web") + channel("ops"), "ops", {});
  await w.until("09:05");
  for (let item = 1; item <= 250; item++) w.news("web", `item ${item}`);
  expect(w.state.news).toHaveLength(101);
  w.down.clear();
  await w.until("09:08");
  const news = w.accepted.filter(({ kind }) => kind === "news").map(({ message }) => message);
  expect(news).toHaveLength(101);
  expect(news).toEqual(expect.arrayContaining([expect.stringMatching(/^dropped 150 older/), "item 151", "item 250"]));
});

describe("a pager", () => {
  test("hears that degraded became failed, once", async () => {
    const w = world(every("web") + pager("pd", 'min_status = "degraded"'));
    for (const status of ["degraded", "failed", "degraded", "failed", "ok"]) {
      await w.set(status, "web").run();
      w.now += 60_000;
    }
    expect(w.accepted.map(({ status }) => status)).toEqual(["degraded", "failed", "ok"]);
  });

  test("gets the resolve of an unanswered trigger, though a held incident came between", async () => {
    const w = world(`[settings]\nquiet_hours = "09:02-10:00"${every("web")}${pager("pd")}`).set("failed", "web");
    w.hangs = true;
    w.down.add("pd");
    await w.run();
    await w.set("ok", "web").until("09:01");
    w.down.clear();
    expect(await w.set("failed", "web").until("09:05")).toEqual(["09:02 recovered web"]);
    expect(await w.set("ok", "web").until("10:02")).toEqual(["10:00 failing web", "10:00 recovered web"]);
  });

  const ID = 'id = "7b0f5b0e-3c58-4a0c-9d57-0c1f6f0f4a11"';
  const config = ({ host = "old", team = "ops", name = "web", id = ID, to = "pd", keys = "" }) =>
    `[settings]\ntick = "1m"\nhost = "${host}"\nlabels = { team = "${team}" }${every(name, `${id}\n${keys}`)}${pager(to)}${mirror}`;

  test.each([
    { host: "new" },
    { team: "db" },
    { name: "site" },
    { to: "oncall" },
    { keys: "channels = []" },
    { host: "new", name: "site", to: "oncall" },
  ])("and a mirror get the resolve under the first alias after the edit %o", async (edit) => {
    const w = world(config({})).set("failed", "web", "site");
    await w.run();
    w.accepted.length = 0;
    await w.edit(config(edit)).until("09:02");
    await w.set("ok", "web", "site").until("09:04");
    expect(w.accepted.filter(({ kind }) => kind !== "reminder")).toMatchObject([
      { kind: "recovered" },
      { kind: "recovered" },
    ]);
    for (const { alias } of w.accepted) expect(alias).toEqual({ host: "old", name: "web", labels: { team: "ops" } });

    w.accepted.length = 0;
    await w.set("failed", "web", "site").until("09:05");
    for (const { alias } of w.accepted) expect(alias).toBeUndefined();
  });

  test("gets the resolve of a check before the trigger of one that took its name", async () => {
    const w = world(every("web", ID) + pager("pd")).set("failed", "web");
    await w.run();
    expect(await w.edit(every("web") + pager("pd")).until("09:01")).toEqual([
      "09:01 recovered web",
      "09:01 failing web",
    ]);
  });
});
