// How a run grows with the number of checks, and that it does not grow with their history.

import { readFileSync } from "node:fs";
import { incidentLines, writeLog } from "./log.mjs";
import { fileChecks, heading, race, repeat, report, scratch } from "./measure.mjs";

const DAY = 86_400_000;

export function benchGrowth() {
  const [small, large] = [1000, 10_000].map((count) => scratch(fileChecks(count)));
  for (const { heartbeat } of [small, large]) heartbeat(["run", "--strict"])();
  const times = race(3, {
    "1,000 due": small.heartbeat(["run", "--force"]),
    "10,000 due": large.heartbeat(["run", "--force"]),
    "1,000 idle": small.heartbeat(["run"]),
    "10,000 idle": large.heartbeat(["run"]),
  });
  heading("10,000 checks against 1,000", times);
  report("all due", times["10,000 due"] / times["1,000 due"], 11);
  report("none due", times["10,000 idle"] / times["1,000 idle"], 11);

  const [day, year] = [1, 365].map(withHistory);
  const aged = race(31, { day: day.heartbeat(["run", "--force"]), year: year.heartbeat(["run", "--force"]) });
  heading("A year of history against a day: 100 hourly checks, 10 incidents a day", aged);
  report("a run with all due (5% is noise)", aged.year / aged.day, 1.05);
}

/** As much as the store keeps of that many days. */
function withHistory(days) {
  const folder = scratch(fileChecks(100));
  folder.heartbeat(["run", "--strict"])();
  const state = `${folder.home}/.heartbeats/.state`;
  for (const line of readFileSync(`${state}/runs.jsonl`, "utf8").trim().split("\n")) {
    const [id, run] = JSON.parse(line);
    const lines = repeat(Math.min(24 * days, 1000), (index) => JSON.stringify({ ...run, id: `${index}` }));
    folder.write(`.heartbeats/.state/runs/${id}.jsonl`, lines);
  }
  const start = Date.now() - days * DAY;
  const incident = (_, index) => incidentLines(`file-${index % 100}`, start + (index * DAY) / 10, start);
  writeLog(folder, Array.from({ length: 10 * days }, incident).flat(), start);
  return folder;
}
