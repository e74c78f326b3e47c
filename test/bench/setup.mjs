// The usual setup: 100 services with a year of history. At a scale of 10 it has 1,000, and ten times the incidents.
import { chmodSync, linkSync, readFileSync } from "node:fs";
import { incidentLines, writeLog } from "./log.mjs";
import { repeat, scratch } from "./measure.mjs";

const [HOUR, DAY] = [3_600_000, 86_400_000];
export const PING_KEY = "0123456789abcdef";

const HEAD = `[settings]
tick = "1h"
timezone = "Europe/Berlin"
[rota]
channels = ["alice", "bob"]
every = "1w"
from = "2024-01-01 09:00"
${repeat(3, (index) => `[[channels]]\nname = "${["ops", "alice", "bob"][index]}"\ntype = "command"\ncommand = "cat >> sent"`)}
`;

/** One in twenty fails. */
function check(index) {
  const keys =
    index % 20 === 19
      ? 'type = "file-watch"\npath = "missing"'
      : index % 4 === 0
        ? 'type = "shell-command"\ncommand = "echo 7"\ncondition = "< 90"\non_fail = "true"'
        : 'type = "file-watch"\npath = "heartbeat.toml"';
  return `[[checks]]\nname = "check-${index}"\n${keys}\nevery = "1h"\nfail_after = 1`;
}

/** Puts a shell script on the scratch PATH. */
export function standIn({ write }, name, script) {
  chmodSync(write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
}

/** Four in five of the services are checks, and the rest are jobs. */
export function usualSetup(scale) {
  const [checks, jobs] = [80 * scale, 20 * scale];
  const config = HEAD + repeat(checks, check);
  const folder = scratch(config);
  standIn(folder, "crontab", 'if [ "$1" = -l ]; then cat ~/crontab; else cat > ~/crontab; fi');
  standIn(folder, "systemctl", "exit 1");
  folder.write("crontab", "");
  const at = new Date().toISOString();
  for (let index = 0; index < jobs; index++) {
    const record = { service: `job-${index}`, last_run: at, last_success: at, status: "ok", detail: "copied 3 files" };
    folder.write(`.heartbeats/job-${index}.json`, JSON.stringify(record));
  }
  folder.heartbeat(["run"])();

  const names = Array.from({ length: 100 * scale }, (_, n) => (n < checks ? `check-${n}` : `job-${n - checks}`));
  writeRuns(folder, names);
  const [start, count] = [Date.now() - 365 * DAY - HOUR, 3650 * scale];
  const incident = (_, index) =>
    incidentLines(names[index % names.length], start + Math.round((index * 365 * DAY) / count), start);
  writeLog(folder, Array.from({ length: count }, incident).flat(), start);
  return { ...folder, config, checks, services: names.length };
}

/** As much as the store keeps: 1,000 runs, and a point an hour before them. The services share these files. */
function writeRuns({ home, write }, names) {
  const runs = `${home}/.heartbeats/.state/runs`;
  const [, run] = JSON.parse(readFileSync(`${runs}.jsonl`, "utf8").trim().split("\n")[0]);
  const ago = (hours) => run.at - hours * HOUR;
  const result = (n) => ({ ...run, id: `${n}`, at: ago(1000 - n), status: "ok", message: `${n % 9}`, amount: n % 9 });
  const files = {
    jsonl: repeat(1000, (index) => JSON.stringify(result(index))),
    hours: repeat(7760, (index) => JSON.stringify([ago(8760 - index), 1, 7, 7, 7, ""])),
  };
  for (const [ending, text] of Object.entries(files)) {
    const path = write(`shared.${ending}`, text);
    for (const name of names) linkSync(path, `${runs}/${name}.${ending}`);
  }
}
