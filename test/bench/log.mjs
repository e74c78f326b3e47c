// What a year of an incident a day for 1,000 services adds to the commands that read the log.
import { readFileSync } from "node:fs";
import { fileChecks, heading, race, repeat, report, scratch } from "./measure.mjs";

const [MINUTE, DAY] = [60_000, 86_400_000];
const SERVICES = 1000;
const PAGE = '\n[[pages]]\nfile = "index.html"\ngroups = { All = ["*"] }\n';

export function benchLog() {
  const [bare, aged] = [0, 365].map(withHistory);
  const shown = JSON.parse(aged.heartbeat(["log", "--json"])()).events.length;
  if (shown < 3.9 * SERVICES) throw new Error(`the log shows ${shown} events`);
  for (const words of ["status", "status --json", "log --since 1d", "log --since 1d --json", "run"]) {
    const args = words.split(" ");
    const times = race(9, { none: bare.heartbeat(args), "a year": aged.heartbeat(args) });
    heading(`${words}${words === "run" ? ", with a page of all" : ""}, 1,000 services`, times);
    report("a year of history against none", times["a year"] / times.none, 2);
    report("the same for memory", aged.metered(args).megabytes / bare.metered(args).megabytes, 2);
  }
}

function withHistory(days) {
  const folder = scratch(`[settings]\ntick = "1h"\n${fileChecks(SERVICES)}${PAGE}`);
  folder.heartbeat(["run"])();
  const now = Date.now();
  const lines = Array.from({ length: days * SERVICES }, (_, index) => {
    const since = now - 10 * MINUTE - Math.round((index * DAY) / SERVICES);
    // Only the last days are read line by line. For the others the spans do, and save the disk 300 MB.
    return incidentLines(`file-${index % SERVICES}`, since, now - days * DAY).slice(0, index < 3 * SERVICES ? 9 : 1);
  });
  writeLog(folder, lines.reverse().flat(), now - days * DAY);
  return folder;
}

/** As [time, line]: a minute of failure, of which one channel was told. */
export function incidentLines(name, since, watchedSince) {
  const [until, incident, message] = [since + MINUTE, `a1b2c3-${since.toString(36)}-1`, "no file found"];
  const own = { service: name, name, incident, message };
  const notice = (at, kind, status) => {
    const line = {
      kind: "notice",
      at,
      notice: { id: `${incident}.${kind}`, incident, kind, name, status, message, since },
    };
    return [
      [at, { ...line, unsentReasons: [{ channel: "ops", reason: "not delivered" }] }],
      [at, { ...line, channel: "ops" }],
    ];
  };
  return [
    [until, { kind: "span", at: until, ...own, status: "failed", since, until, watchedSince }],
    [since, { kind: "failed", at: since, ...own }],
    [until, { kind: "recovered", at: until, ...own, since }],
    ...notice(since, "failing", "failed"),
    ...notice(until, "recovered", "ok"),
  ];
}

export const dayFile = (at) => `.heartbeats/.state/log/${new Date(at).toISOString().slice(0, 10)}.jsonl`;

/** Makes the folder look watched since `start`, and has a run summarize the days, as one does daily. */
export function writeLog(folder, lines, start) {
  const days = new Map();
  for (const [at, line] of lines) {
    const day = Math.floor(at / DAY);
    if (!days.get(day)?.push(line)) days.set(day, [line]);
  }
  for (const [day, own] of days)
    folder.write(
      dayFile(day * DAY),
      repeat(own.length, (index) => JSON.stringify(own[index])),
    );
  const state = JSON.parse(readFileSync(`${folder.home}/.heartbeats/.state/state.json`, "utf8"));
  const aged = { ...state, coverage: [[start, state.lastRun]], tidiedAt: undefined };
  folder.write(
    ".heartbeats/.state/state.json",
    JSON.stringify(aged, (key, value) => (key === "watchedSince" ? start : value)),
  );
  folder.heartbeat(["run"])();
}
