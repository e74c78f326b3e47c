// Each fixtures/release-N is a config and its folder with state version N, as that release left them. Never write one
// anew: every later release must go on from it.
import { appendFileSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/text/text.ts";
import { scratchFolder } from "../support/home.ts";
import { openRelease, writeRelease } from "../support/releases.ts";

async function expectAllToBeRead(release) {
  const { cli, json } = await openRelease(release, 12);
  const { services, disabled, agents } = await json("status");
  const failed = services.filter(({ classification }) => classification !== "ok").map(({ service }) => service);
  expect(failed.sort()).toEqual(["backup", "db", "heartbeat", "muted", "worker"]);
  expect([disabled, agents[0].calls_today]).toEqual([["paused"], 1]);
  expect((await json("runs", "web")).runs.map(({ status }) => status)).toEqual(["ok", "failed", "ok"]);
  // The two runs were five minutes apart, give or take their start-up, and downtime is rounded down.
  const downtime = expect.toBeOneOf([299, 300]);
  expect((await json("report", "web")).services).toMatchObject([{ incidents: 1, downtime_seconds: downtime }]);
  expect((await json("get", "api")).task.editable).toBe(true);
  for (const [name, words] of Object.entries({ db: "on it", api: "new disks", muted: "migration" }))
    expect((await cli("explain", name)).stdout).toContain(words);
}

async function expectRunToGoOn(release, alsoOwed = []) {
  const { home, ops, backupLine, cli } = await openRelease(release, 31);
  home.write("blip.down", "");
  appendFileSync(home.path("app.txt"), "FATAL out of memory\n");
  expect(await cli("run")).toMatchObject({ code: 0, stderr: "" });

  // One more failure makes "2 of 5", the inbox holds a report, and the summary is due.
  const both = ["failing blip", "failing remote", "failing worker", "news errors"];
  expect(ops.take().sort()).toEqual([...both, "news heartbeat"].sort());
  expect(backupLine.take().sort()).toEqual([...both, ...alsoOwed, "news errors", "recovered web"].sort());
  expect(ops.notices().find(({ name }) => name === "errors").message).toMatch(/^1 new line.*\nFATAL/);
  // on_fail has used up its two attempts.
  expect(home.read("restarts")).toBe("\n\n");
}

/** Those that `writeRelease` tells the story of. */
const RELEASES = [2, 3];

test.each(RELEASES)("all that release %i stored can be read", (release) => expectAllToBeRead(release));
// Release 2 announced no acknowledgement.
test.each(RELEASES)("a run goes on where release %i left off", (release) =>
  expectRunToGoOn(release, release > 2 ? ["acknowledged db"] : []),
);

// For a new release: WRITE_RELEASE=fixtures/release-N npx vitest run --project main release-2 -t "this build"
test("what this build stores can be kept as the next release's folder", async () => {
  const folder = process.env.WRITE_RELEASE ?? scratchFolder();
  await writeRelease(folder);
  await expectAllToBeRead(folder);
  await expectRunToGoOn(folder, ["acknowledged db"]);
}, 60_000);

test("the first run keeps the old state beside the new, and readers change nothing", async () => {
  const { home, cli } = await openRelease(2, 12);
  const [state, copy] = ["state.json", "state.version-2.json"].map((name) => `${home.dir}/.state/${name}`);
  const old = home.read(state);
  await cli("status");
  expect([home.read(state), existsSync(copy)]).toEqual([old, false]);
  await cli("run");
  await cli("run", "--force");
  expect([JSON.parse(home.read(state)).version, home.read(copy)]).toEqual([3, old]);
});

test("the state that it left in a fallback folder is taken over", async () => {
  const { home, ops, cli } = await openRelease(2, 12);
  const state = JSON.parse(home.read(`${home.dir}/.state/state.json`));
  const later = {
    ...state,
    sequence: state.sequence + 1,
    muteAll: { since: state.lastRun, until: state.lastRun + 3_600_000, reason: "from the fallback" },
  };
  const place = `${home.home}/heartbeat-${process.getuid()}/${fingerprint(home.dir)}`;
  home.write(`${place}/.state/state.json`, JSON.stringify(later));
  await cli("run");
  expect([ops.take(), existsSync(place)]).toEqual([[], false]);
  expect((await cli("explain", "worker")).stdout).toContain("from the fallback");
});
