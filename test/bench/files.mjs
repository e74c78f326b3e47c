// What a large calendar and a large task file cost, through the built CLI, at one and ten times the size.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../bin/heartbeat.cjs", import.meta.url));
const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const ROUNDS = 3;
const TARGET = { seconds: 2, megabytes: 300, growth: 10 };

const SUBJECTS = [
  {
    label: (scale) => `calendar, ${10_000 * scale} events, ${200 * scale} rules`,
    keys: 'type = "calendar-conflicts"\nsource = "input"',
    generate: calendar,
    found: (details) => details.events.length,
  },
  {
    label: (scale) => `task file, ${10_000 * scale} lines`,
    keys: 'type = "task-deadline"\npath = "input"',
    generate: taskFile,
    found: (details) => details.overdue.length + details.due_soon.length,
  },
];

/** Prints one row for each file and size, and returns whether all targets were met. */
export async function benchFiles() {
  const home = mkdtempSync(join(tmpdir(), "heartbeat-bench-"));
  let allMet = true;
  try {
    console.log();
    printRow(`Files (median of ${ROUNDS})`, "found", "time", "memory", "");
    for (const subject of SUBJECTS) {
      const [small, large] = [1, 10].map((scale) => measure(subject, scale, home));
      const growth = { time: large.seconds / small.seconds, memory: large.megabytes / small.megabytes };
      const fits = small.seconds < TARGET.seconds && small.megabytes < TARGET.megabytes;
      const linear = Math.max(growth.time, growth.memory) <= TARGET.growth;
      const cells = ({ found, seconds, megabytes }) => [found, `${seconds.toFixed(2)} s`, `${megabytes.toFixed(0)} MB`];
      printRow(
        subject.label(1),
        ...cells(small),
        verdict(fits, `under ${TARGET.seconds} s and ${TARGET.megabytes} MB`),
      );
      printRow(subject.label(10), ...cells(large), "");
      printRow("  growth", "", `${growth.time.toFixed(1)}×`, `${growth.memory.toFixed(1)}×`, verdict(linear, "linear"));
      allMet &&= fits && linear;
    }
    return allMet;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function measure({ keys, generate, found }, scale, home) {
  const [config, meter, peak] = ["heartbeat.toml", "meter.cjs", "peak"].map((name) => join(home, name));
  writeFileSync(join(home, "input"), generate(scale, Date.now()));
  writeFileSync(config, `[settings]\ntimezone = "Europe/Berlin"\n[[checks]]\nname = "big"\n${keys}\n`, { mode: 0o600 });
  writeFileSync(
    meter,
    'process.on("exit", () => require("fs").writeFileSync(process.env.PEAK, `${process.resourceUsage().maxRSS}`));',
  );
  const runs = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    const args = ["--require", meter, BIN, "check", "big", "--json", "--config", config];
    const run = spawnSync(process.execPath, args, { env: { HOME: home, PEAK: peak }, maxBuffer: 2 ** 30 });
    const seconds = (performance.now() - start) / 1000;
    const { details } = JSON.parse(`${run.stdout}` || "{}");
    // A run that gave up early would look fast.
    if (details?.unreadable?.length !== 0 || found(details) === 0)
      throw new Error(`the check did not read its file: ${`${run.stderr}${run.stdout}`.slice(0, 500)}`);
    return { seconds, megabytes: Number(readFileSync(peak, "utf8")) / 1024, found: found(details) };
  });
  const median = (key) => runs.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
  return { seconds: median("seconds"), megabytes: median("megabytes"), found: median("found") };
}

const ZONES = ["Europe/Berlin", "America/New_York", "W. Europe Standard Time", "Asia/Tokyo"];
const RULES = [
  "FREQ=DAILY",
  "FREQ=DAILY;COUNT=5000",
  "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
  "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH",
  "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
];

/** Single events spread over the last ten years and the next one; every fiftieth event is a rule ten years old. */
function calendar(scale, now) {
  const count = 10_000 * scale;
  const stamp = (at) => `${new Date(at).toISOString().slice(0, 16).replace(/[-:]/g, "")}00`;
  const events = Array.from({ length: count }, (_, index) => {
    const series = index % 50 === 0 ? index / 50 : undefined;
    const start = now - 3653 * DAY + (series === undefined ? 4018 * DAY : 7 * DAY) * (index / count);
    const time = (name, at) => `${name};TZID=${ZONES[index % ZONES.length]}:${stamp(at)}`;
    return [
      "BEGIN:VEVENT",
      `UID:${index}@bench.example`,
      `DTSTAMP:${stamp(start)}Z`,
      `SUMMARY:Meeting ${index}`,
      "DESCRIPTION:Go through the open points of the last meeting\\, and agree on\r\n  who takes which.",
      time("DTSTART", start),
      time("DTEND", start + HOUR / 2),
      "STATUS:CONFIRMED",
      ...(series === undefined ? [] : [`RRULE:${RULES[series % RULES.length]}`, time("EXDATE", start + 70 * DAY)]),
      "END:VEVENT",
    ].join("\r\n");
  });
  return ["BEGIN:VCALENDAR", "VERSION:2.0", ...events, "END:VCALENDAR", ""].join("\r\n");
}

const TASKS = [
  "## Project #",
  "- [ ] Task # @due(%)",
  "- [x] Task # @due(%)",
  "- [ ] Task #",
  "  **Due:** % 09:30",
  "  - a note on task #",
  "* Task # 📅 %",
  "Task # +home due:%",
];

function taskFile(scale, now) {
  return Array.from({ length: 10_000 * scale }, (_, index) => {
    const day = new Date(now + ((index % 997) - 30) * DAY).toISOString().slice(0, 10);
    return TASKS[index % TASKS.length].replace(/(?<= )#/, index).replace("%", day);
  }).join("\n");
}

function verdict(isMet, target) {
  return `${isMet ? "met" : "MISSED"}: ${target}`;
}

function printRow(label, found, time, memory, note) {
  const figures = [found, time, memory].map((cell) => `${cell}`.padStart(9)).join("");
  console.log(`${label.padEnd(38)}${figures}  ${note}`.trimEnd());
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await benchFiles();
