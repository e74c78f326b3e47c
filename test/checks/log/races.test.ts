import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { follower, spelt } from "../../support/logs.ts";
import { dice, IS_LONG } from "../../support/seeded.ts";

const SEEDS = [...Array(IS_LONG ? 200 : 4).keys()];
const SLOW = { timeout: IS_LONG ? 600_000 : 120_000 };

/** A log with a baseline, a program that writes to it, and a logrotate that yields after each system call. */
async function setUp(directives: string, path = "app.log") {
  const workspace = scratchFolder();
  const at = (suffix) => join(workspace, `app.log${suffix}`);
  const has = (directive) => directives.split(" ").includes(directive);
  const [written, told, dropped] = [[], [], new Set()];
  // These files change faster than the kernel's clock ticks.
  let [clock, rotations] = [1_900_000_000, 0];

  const append = (suffix, bytes, time = clock++) => {
    fs.appendFileSync(at(suffix), bytes);
    fs.utimesSync(at(suffix), time, time);
  };
  const write = (count, suffix = "") => {
    const lines = Array.from({ length: count }, (_, index) => `${spelt(written.length + index)} ${"-".repeat(40)}`);
    append(suffix, lines.map((line) => `${line}\n`).join(""));
    written.push(...lines);
    return lines;
  };
  function* store(suffix, bytes, time?) {
    yield append(suffix, "");
    yield append(suffix, bytes.subarray(0, bytes.length >> 1));
    yield append(suffix, bytes.subarray(bytes.length >> 1), time);
  }
  function* compress() {
    yield* store(".1.gz", gzipSync(fs.readFileSync(at(".1"))), fs.statSync(at(".1")).mtimeMs / 1000);
    yield fs.rmSync(at(".1"));
  }
  /** `late` lines are written when the old file has just been renamed or copied. */
  function* rotation(late = 0) {
    const end = has("compress") ? ".gz" : "";
    if (has("delaycompress") && rotations > 0) yield* compress();
    for (let age = rotations++; age > 0; age--) yield fs.renameSync(at(`.${age}${end}`), at(`.${age + 1}${end}`));
    if (has("copytruncate")) {
      yield* store(".1", fs.readFileSync(at("")));
      // After an empty copy, the truncation would leave nothing of the log, and the check would say so.
      if (fs.statSync(at(".1")).size > 0) for (const line of write(late)) dropped.add(line);
      yield "copied";
      yield fs.truncateSync(at(""));
    } else {
      yield fs.renameSync(at(""), at(".1"));
      yield append("", "");
      yield write(late, ".1");
    }
    if (has("compress") && !has("delaycompress")) yield* compress();
  }

  write(0);
  const log = follower({ path }, { workspace });
  await log.run();
  const run = async () => {
    const { status, message, value } = await log.run();
    const lines = status === "ok" ? value.replaceAll("app.log: ", "").split("\n") : [message];
    told.push(...lines.filter((line) => !/^(\d+ new lines? in|$)/.test(line)));
  };
  const mistakes = () => [
    ...written.filter((line) => !told.includes(line) && !dropped.has(line)).map((line) => `lost: ${line}`),
    ...told
      .filter((line, index) => told.indexOf(line) < index || !written.includes(line))
      .map((line) => `extra: ${line}`),
  ];
  return { write, rotation, rotate: () => [...rotation()], run, mistakes, told, written };
}

/** Gives a function that calls `act` before each file operation of a `run`. */
function interleaver() {
  let before = () => {};
  const precede = (object, name, then = (result) => result) => {
    const original = object[name].bind(object);
    object[name] = (...args) => {
      before();
      return original(...args).then(then);
    };
    return object;
  };
  const { stat, readdir, open } = fs.promises;
  onTestFinished(() => void Object.assign(fs.promises, { stat, readdir, open }));
  precede(fs.promises, "stat");
  precede(fs.promises, "readdir");
  precede(fs.promises, "open", (handle) => precede(handle, "read"));
  return async (run, act) => {
    before = act;
    await run();
    before = () => {};
  };
}

/** Plays a scene once for each file operation of its run. `stall` is that run, with `act` done before the operation. */
async function atEveryMoment(scene) {
  const interleave = interleaver();
  for (let [moment, isReached] = [0, true]; isReached; moment++) {
    let count = 0;
    const stall = async (run, act) => {
      await interleave(run, () => count++ === moment && act());
      isReached = count > moment;
    };
    expect((await scene(stall)).slice(0, 3), `before operation ${moment}`).toEqual([]);
  }
}

const MODES = ["create", "copytruncate"].flatMap((mode) => [
  mode,
  `${mode} compress`,
  `${mode} compress delaycompress`,
]);

test.each(MODES)("with %s going on during runs, each line is told once", SLOW, async (directives) => {
  const interleave = interleaver();
  for (const seed of SEEDS) {
    const { chance, pick } = dice(seed);
    const { write, rotation, run, mistakes } = await setUp(directives, seed % 4 ? "app.log" : "app.log*");
    const steps = (function* () {
      for (let count = 0; count < 5; count++) {
        yield write(pick([0, 1, 30]));
        yield write(pick([0, 3]));
        yield* rotation(pick([0, 2]));
      }
    })();
    let isOver = false;
    const advance = (count) => {
      for (; count > 0; count--) isOver = steps.next().done;
    };
    const odds = pick([0.02, 0.1, 0.3]);
    while (!isOver) {
      advance(pick([0, 1, 3, 20]));
      await interleave(run, () => chance(odds) && advance(pick([1, 1, 1, 2, 4, 15])));
    }
    await run();
    expect(mistakes().slice(0, 3), `seed ${seed}`).toEqual([]);
  }
});

// With delaycompress, most file systems give the new app.log.1 the inode of the last.
test.each(["create compress", "copytruncate compress delaycompress"])(
  "a run that stalls for a whole rotation by %s still tells all that came before it, once and in order",
  SLOW,
  (directives) =>
    atEveryMoment(async (stall) => {
      const { write, rotate, run, mistakes, told, written } = await setUp(directives);
      write(2);
      rotate();
      write(2);
      await stall(run, rotate);
      const late = `${told}` === `${written}` ? [] : ["late or out of order"];
      await run();
      return [...mistakes(), ...late];
    }),
);

test("a truncation during a run repeats nothing, though the last run read past the copy's end", SLOW, () =>
  atEveryMoment(async (stall) => {
    const { write, rotation, run, mistakes } = await setUp("copytruncate");
    write(2);
    const steps = rotation(1);
    while (steps.next().value !== "copied");
    await run();
    await stall(run, () => [...steps]);
    await run();
    return mistakes();
  }),
);

test("a file that slips out of two listings in a row keeps its bookmark", SLOW, async () => {
  const { write, rotate, rotation, run, mistakes } = await setUp("create compress delaycompress");
  write(2);
  rotate();
  await run();
  // It is compressed just after the folder is first read, and renamed just after it is read again.
  const steps = rotation();
  const moves = [4, 1];
  const { readdir } = fs.promises;
  onTestFinished(() => void Object.assign(fs.promises, { readdir }));
  fs.promises.readdir = async (...args) => {
    const names = await readdir(...args);
    for (let count = moves.shift(); count > 0; count--) steps.next();
    return names;
  };
  await run();
  await run();
  expect([moves, mistakes()]).toEqual([[], []]);
});
