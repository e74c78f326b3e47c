import { execFile, execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { spelt } from "../support/logs.ts";
import { dice } from "../support/seeded.ts";
import { serve } from "../support/servers.ts";

const LINES = 10_000;
/** So many lines in a row are of one kind. A notice counts each kind, and has room to name them all. */
const BLOCK = 200;
/** Of rotations and of kills. The writer holds back its last lines for them, however slow the machine is. */
const LEAST = 3;

/** Writes the lines while logrotate rotates and runs are killed. Counts the lines told of each block, and all on disk. */
async function play(directives: string[], { pausesForRotation = false } = {}) {
  const { url, requests } = await serve((_, response) => response.end());
  const { cli, start, write, path } = scratchHome(`
    [[channels]]
    type = "webhook"
    url = "${url}"
    [[checks]]
    name = "app"
    type = "log"
    path = "logs/app.log"
    cooldown_minutes = 0`);
  const log = write("logs/app.log", "");
  const rules = write("logrotate.conf", `${log} {\n${["rotate 999", ...directives].join("\n")}\n}\n`);
  const began = performance.now();
  await cli(["run"]);
  let runTime = performance.now() - began;

  const { fraction, chance } = dice(15);
  const counts = { rotations: 0, kills: 0 };
  let [file, written, isRotating] = [openSync(log, "a"), 0, false];
  const writing = async () => {
    for (; written < LINES; await sleep(15)) {
      if (isRotating && pausesForRotation) continue;
      if (written >= LINES - BLOCK && Math.min(counts.rotations, counts.kills) < LEAST) continue;
      for (const end = written + 10; written < end; written++)
        writeSync(file, `ERROR ${spelt(Math.floor(written / BLOCK))} id=${written}\n`);
    }
  };
  const rotating = async () => {
    for (; written < LINES; await sleep(fraction() * 1500), counts.rotations++) {
      isRotating = true;
      await promisify(execFile)("/usr/sbin/logrotate", ["--force", "--state", path("logrotate.state"), rules]);
      isRotating = false;
      // As a daemon does on SIGHUP. Until now it has written to the renamed file.
      closeSync(file);
      file = openSync(log, "a");
    }
  };
  const running = async () => {
    while (written < LINES) {
      const [since, { child, done }] = [performance.now(), start(["run"])];
      if (chance(0.8)) setTimeout(() => child.kill("SIGKILL"), (0.3 + fraction()) * runTime);
      if ((await done).signal) counts.kills++;
      else runTime = performance.now() - since;
    }
  };
  await Promise.all([writing(), rotating(), running()]);
  closeSync(file);
  // On a busy machine, a run may leave lines for the next, or find the channel backing off after a timeout.
  for (let sent = -1; sent < requests.length; await cli(["run", "--force"])) sent = requests.length;

  // A run that is killed after sending sends the same notice again, under the same id.
  const notices = requests.flatMap(({ body }) => JSON.parse(body).notices).filter(({ kind }) => kind === "news");
  const messages = [...new Map(notices.map(({ id, message }) => [id, message])).values()];
  const lines = messages.flatMap((message) => message.split("\n").filter((line) => !/^\d+ new lines? in/.test(line)));
  const told = Array(LINES / BLOCK).fill(0);
  for (const line of lines) {
    const [, first, more = 0] =
      /^ERROR \w+ id=(\d+)(?: \(and (\d+) more like it\))?$/.exec(line) ?? expect.unreachable(line);
    told[Math.floor(first / BLOCK)] += 1 + Number(more);
  }
  const unpack = (file) =>
    file.endsWith(".xz")
      ? execFileSync("xz", ["-dc", file])
      : (file.endsWith(".gz") ? gunzipSync : String)(readFileSync(file));
  const onDisk = readdirSync(path("logs"), { recursive: true })
    .filter((name) => name !== "old")
    .map((name) => unpack(path(`logs/${name}`)))
    .join("")
    .match(/\n/g).length;
  console.log(directives.join(", "), { ...counts, told: sum(told), onDisk });
  return { told, onDisk };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number);

/** The blocks of which too few lines, or too many, were told. */
const miscounted = ({ told }) =>
  told.flatMap((count, block) => (count === BLOCK ? [] : `${count} told of the ${BLOCK} from ${block * BLOCK}`));

const SLOW = { timeout: 300_000 };

test("renamed and compressed, each of 10,000 lines is told once", SLOW, async () => {
  expect(miscounted(await play(["create", "compress", "delaycompress"]))).toEqual([]);
});

test("compressed with xz into an olddir, each is told once", SLOW, async () => {
  const xz = ["compress", "compresscmd /usr/bin/xz", "compressext .xz", "olddir old", "createolddir"];
  expect(miscounted(await play(["copytruncate", ...xz], { pausesForRotation: true }))).toEqual([]);
});

test("with copytruncate, each is told once if logrotate drops none", SLOW, async () => {
  expect(miscounted(await play(["copytruncate", "compress"], { pausesForRotation: true }))).toEqual([]);
});

test("with a writer that never pauses, only what copytruncate drops can be missing", SLOW, async () => {
  const { told, onDisk } = await play(["copytruncate"]);
  expect(sum(told)).toBeGreaterThanOrEqual(onDisk);
  expect(Math.max(...told)).toBeLessThanOrEqual(BLOCK);
});
