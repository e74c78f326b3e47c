import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { follower, spelt } from "../../support/logs.ts";
import { dice, IS_LONG } from "../../support/seeded.ts";

/** The name of the log's nth old file. Where `shifts`, each rotation renumbers them all, and 1 is the newest. */
const SCHEMES = [
  { name: (n) => `app.log.${n}`, shifts: true },
  { name: (n) => `old/app.log.${n}`, shifts: true },
  { name: (n) => `../archive/app.log.${n}`, shifts: true, needsContent: true },
  { name: (n) => `app.${n}.log`, shifts: true, needsContent: true },
  { name: (n) => `app.log-${20310400 + n}` },
  { name: (n) => `app-2031-04-07-${n}.log` },
];
/** In the last ones, a stale copy hides a rotation, and an empty log is rotated. */
const SEEDS = IS_LONG ? [...Array(300).keys()] : [...Array(18).keys(), 34, 63, 68, 122];

test.each(SEEDS)("whatever happens to a log, each matching line is shown or counted once (seed %i)", async (seed) => {
  const { chance, pick } = dice(seed);
  const { name, shifts, needsContent } = SCHEMES[seed % SCHEMES.length];
  const workspace = scratchFolder();
  const at = (file) => join(workspace, "sites/a", file);
  const live = at("app.log");
  fs.mkdirSync(dirname(at(name(1))), { recursive: true });
  fs.mkdirSync(at(""), { recursive: true });
  const path = pick(["sites/a/app.log", "sites/*/app.log", "sites/a/*.log"].slice(0, name(1) === "app.1.log" ? 2 : 3));
  const context = { workspace, cooldown: pick([0, 300_000]), valueIsWatched: false };
  const log = follower({ path, match: "ERROR" }, context);

  // These files change faster than the kernel's clock ticks.
  let clock = 1_900_000_000;
  const save = (file, bytes, flag = "w", time = ++clock) => {
    fs.writeFileSync(file, bytes, { flag });
    fs.utimesSync(file, time, time);
  };
  const [written, told, story] = [{}, {}, []];
  let [serial, unread, rotations, hasPlace] = [0, 0, 0, false];
  const write = (count = pick([1, 3, 70])) => {
    const lines = Array.from({ length: count }, () => {
      const kind = chance(0.3) ? pick(["x", "y"]) : spelt(serial);
      const level = pick(["ERROR", "ERROR", "INFO"]);
      if (level === "ERROR") written[kind] = (written[kind] ?? 0) + 1;
      return `${level} ${kind} id=${serial++} ${"-".repeat(kind.length * 9)}\n`;
    });
    save(live, lines.join(""), "a");
    unread += count;
  };
  const note = ({ news = "" }) => {
    for (const line of news.split("\n").filter((line) => !/^(\d+ new line|the next run sends|$)/.test(line))) {
      const [, kind, more = 0, repeats] =
        /ERROR (\w+) id=\d+ -+(?: \((?:and (\d+) more like it|(\d+) repeats? since .*)\))?$/.exec(line) ??
        expect.unreachable(`${line} after ${story}`);
      told[kind] = (told[kind] ?? 0) + Number(repeats ?? 1 + Number(more));
    }
    return news;
  };
  const run = async () => {
    [unread, hasPlace] = [0, linesOfLog().length > 0];
    return note(await log.run());
  };
  const linesOfLog = () => fs.readFileSync(live, "utf8").match(/.*\n/g) ?? [];

  const events = {
    write: () => write(),
    run,
    // The notice and the memo are saved in one write, so a run that is killed leaves neither.
    async kill() {
      const { memo } = log;
      await log.run();
      log.memo = memo;
    },
    rotate() {
      // Neither the name nor the content of such a file would tie it to a log that was empty.
      if (needsContent && !hasPlace && rotations === 0) return;
      rotations++;
      for (let age = rotations - 1; shifts && age > 0; age--)
        for (const end of ["", ".gz"].filter((end) => fs.existsSync(at(name(age) + end))))
          fs.renameSync(at(name(age) + end), at(name(age + 1) + end));
      const old = at(name(shifts ? 1 : rotations));
      if (chance(0.5)) fs.renameSync(live, old);
      else save(old, fs.readFileSync(live));
      save(live, "");
      unread = 0;
      if (chance(0.5)) return;
      save(`${old}.gz`, gzipSync(fs.readFileSync(old)), "w", fs.statSync(old).mtimeMs / 1000);
      fs.rmSync(old);
    },
    // It keeps the last line that was read. Any shorter trim destroys lines, or all trace of the place.
    trim() {
      if (linesOfLog().length <= unread) return;
      const kept = linesOfLog()
        .slice(-(unread + pick([1, 5, 60])))
        .join("");
      if (chance(0.5)) return save(live, kept);
      save(at("new"), kept);
      fs.renameSync(at("new"), live);
    },
    copy: () => save(at("app.log.bak"), fs.readFileSync(live)),
    async absence() {
      fs.renameSync(at(""), join(workspace, "away"));
      note(await log.run());
      fs.renameSync(join(workspace, "away"), at(""));
    },
    async typo() {
      const mistyped = Object.assign(follower({ path: "sites/a/ap.log" }, context), { memo: log.memo, now: log.now });
      note(await mistyped.run());
      log.memo = mistyped.memo;
    },
  };

  save(live, "ERROR before the baseline\n");
  await run();
  for (let step = 0; step < 50; step++) {
    story.push(pick(["write", "write", "write", "run", "rotate", ...Object.keys(events)]));
    await events[story.at(-1)]();
  }
  do log.now += 300_000;
  while (await run());
  expect(told, `${path}: ${story}`).toEqual(written);
});
