// What a status page adds to a run, where one check has flapped for as long as incidents are kept.
import { appendFileSync, readFileSync } from "node:fs";
import { heading, race, repeat, report, scratch } from "./measure.mjs";

const [MINUTE, DAY] = [60_000, 86_400_000];
const INCIDENTS = (400 * DAY) / (2 * MINUTE);
const CHECK = '[[checks]]\nname = "shop"\ntype = "shell-command"\ncommand = "true"\n';
const HOURLY = 'every = "1h"\n';
const PAGE = '[[pages]]\nfile = "index.html"\ngroups = { Shop = ["shop"] }\n';

export function benchPage() {
  for (const [title, zone, pace] of [
    ["the check due", "", ""],
    ["none due", "", HOURLY],
    ["none due, and a timezone in the config", 'timezone = "Europe/Berlin"\n', HOURLY],
  ]) {
    const [bare, paged] = ["", PAGE].map((page) => flapped(`[settings]\ntick = "1m"\n${zone}${CHECK}${pace}${page}`));
    // The day's first page reads the whole history.
    const { first } = race(1, { first: paged.run });
    const times = race(31, { "no page": bare.run, page: paged.run });
    const count = Number(/the latest 15 of (\d+)/.exec(readFileSync(`${paged.home}/index.html`, "utf8"))?.[1]);
    if (!(count > 64_000)) throw new Error(`the page counts ${count} incidents`);
    heading(`A page of ${INCIDENTS.toLocaleString("en-US")} incidents, ${title}`, {
      ...times,
      "the day's first": first,
    });
    report("a run with it against one without", times.page / times["no page"], 1.5);
    report("the same for memory", paged.metered(["run"]).megabytes / bare.metered(["run"]).megabytes, 1.5);
  }
}

/** Down for every other minute. It goes on so: each run finds one more incident in the log. */
function flapped(config) {
  const folder = scratch(config);
  const [run, state] = [folder.heartbeat(["run"]), `${folder.home}/.heartbeats/.state`];
  run();
  const [now, saved] = [Date.now(), JSON.parse(readFileSync(`${state}/state.json`, "utf8"))];
  const start = now - 400 * DAY;
  const aged = JSON.stringify({ ...saved, coverage: [[start, now]] }, (key, value) =>
    key === "watchedSince" ? start : value,
  );
  folder.write(".heartbeats/.state/state.json", aged);
  appendFileSync(`${state}/runs.jsonl`, readFileSync(`${state}/runs.jsonl`, "utf8").repeat(1000));
  const line = (since, until) =>
    JSON.stringify({
      service: "shop",
      name: "shop",
      incident: `i${since}`,
      status: "failed",
      since,
      until,
      message: "exit code 1",
    });
  folder.write(
    ".heartbeats/.state/incidents.jsonl",
    repeat(INCIDENTS, (index) => line(start + 2 * index * MINUTE, start + (2 * index + 1) * MINUTE)),
  );
  return {
    ...folder,
    run() {
      appendFileSync(`${state}/incidents.jsonl`, `\n${line(Date.now() - 10, Date.now())}`);
      run();
    },
  };
}
