// What `status` of 10,000 records costs, against a Node script that only reads and parses them.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../bin/heartbeat.cjs", import.meta.url));
const RECORDS = 10_000;
const ROUNDS = 9;
const TARGET = 2;
const BARE = `const fs = require("fs"), dir = process.env.HEARTBEAT_DIR;
for (const file of fs.readdirSync(dir)) JSON.parse(fs.readFileSync(dir + "/" + file, "utf8"));`;

const SUBJECTS = {
  "read and parse only": ["-e", BARE],
  status: [BIN, "status"],
  "status --json": [BIN, "status", "--json"],
};

/** Prints one row a command, and returns whether all met the target. */
export function benchStatus() {
  const dir = mkdtempSync(join(tmpdir(), "heartbeat-bench-"));
  try {
    writeRecords(dir);
    // The commands take turns, so that a busy moment falls on all alike.
    const rounds = Array.from({ length: ROUNDS }, () => Object.values(SUBJECTS).map((args) => time(args, dir)));
    const median = (index) => rounds.map((round) => round[index]).sort((a, b) => a - b)[ROUNDS >> 1];
    console.log(`Status of ${RECORDS} records (median of ${ROUNDS}; target: at most ${TARGET}×)`);
    const ratios = Object.keys(SUBJECTS).map((label, index) => {
      const ratio = median(index) / median(0);
      console.log(`  ${label.padEnd(22)}${median(index).toFixed(0).padStart(5)} ms  ${ratio.toFixed(2)}×`);
      return ratio;
    });
    return ratios.every((ratio) => ratio <= TARGET);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** One in twenty has failed, and one in twenty is stale. */
function writeRecords(dir) {
  for (let index = 0; index < RECORDS; index++) {
    const age = index * 1000 + (index % 20 === 1 ? 48 * 3_600_000 : 0);
    const at = `${new Date(Date.now() - age).toISOString().slice(0, -5)}Z`;
    const [service, status] = [`service-${index}`, index % 20 === 0 ? "failed" : "ok"];
    const record = {
      service,
      last_run: at,
      last_success: at,
      status,
      next_expected: "",
      detail: `copied ${index} files`,
    };
    writeFileSync(join(dir, `${service}.json`), JSON.stringify(record, undefined, 2));
  }
}

function time(args, dir) {
  const start = performance.now();
  const { stderr } = spawnSync(process.execPath, args, { env: { HOME: dir, HEARTBEAT_DIR: dir }, maxBuffer: Infinity });
  if (stderr.length > 0) throw new Error(`${stderr}`);
  return performance.now() - start;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) process.exitCode = benchStatus() ? 0 : 1;
