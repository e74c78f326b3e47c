// What a large calendar and a large task file cost, through the built CLI, at one and ten times the size.
import { heading, median, report, scratch } from "./measure.mjs";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const ROUNDS = 3;
const TARGET = { seconds: 2, megabytes: 300, growth: 10 };

const SUBJECTS = [
  {
    label: "A calendar of 10,000 events and 200 rules",
    keys: 'type = "calendar-conflicts"\nsource = "input"',
    generate: calendar,
    found: (details) => details.events.length,
  },
  {
    label: "A task file of 10,000 lines",
    keys: 'type = "task-deadline"\npath = "input"',
    generate: taskFile,
    found: (details) => details.overdue.length + details.due_soon.length,
  },
];

export function benchFiles() {
  for (const subject of SUBJECTS) {
    const [small, large] = [1, 10].map((scale) => measure(subject, scale));
    heading(subject.label, { small: 1000 * small.seconds, "ten times as large": 1000 * large.seconds });
    report("time", small.seconds, TARGET.seconds, "s");
    report("peak memory", small.megabytes, TARGET.megabytes, "MB");
    report("ten times as large, in time", large.seconds / small.seconds, TARGET.growth);
    report("ten times as large, in memory", large.megabytes / small.megabytes, TARGET.growth);
  }
}

function measure({ keys, generate, found }, scale) {
  const { write, metered } = scratch(`[settings]\ntimezone = "Europe/Berlin"\n[[checks]]\nname = "big"\n${keys}\n`);
  write("input", generate(scale, Date.now()));
  const runs = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    const { stdout, megabytes } = metered(["check", "big", "--json"], { exit: 1 });
    const seconds = (performance.now() - start) / 1000;
    const { details } = JSON.parse(stdout);
    // A run that gave up early would look fast.
    if (details?.unreadable?.length !== 0 || found(details) === 0)
      throw new Error(`the check did not read its file: ${stdout.slice(0, 500)}`);
    return { seconds, megabytes };
  });
  return { seconds: median(runs.map((run) => run.seconds)), megabytes: median(runs.map((run) => run.megabytes)) };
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
export function calendar(scale, now) {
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

export function taskFile(scale, now) {
  return Array.from({ length: 10_000 * scale }, (_, index) => {
    const day = new Date(now + ((index % 997) - 30) * DAY).toISOString().slice(0, 10);
    return TASKS[index % TASKS.length].replace(/(?<= )#/, index).replace("%", day);
  }).join("\n");
}
