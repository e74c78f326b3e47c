// What a status page adds to a run, where one check has flapped for as long as incidents are kept.

import { appendFileSync, readFileSync } from "node:fs";
import { dayFile, incidentLines, writeLog } from "./log.mjs";
import { heading, race, report, scratch } from "./measure.mjs";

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
    const times = race(31, { "no page": bare.run, page: paged.run });
    const count = Number(/the latest 15 of (\d+)/.exec(readFileSync(`${paged.home}/index.html`, "utf8"))?.[1]);
    if (!(count > 64_000)) throw new Error(`the page counts ${count} incidents`);
    heading(`A page of ${INCIDENTS.toLocaleString("en-US")} incidents, ${title}`, times);
    report("a run with it against one without", times.page / times["no page"], 1.5);
    report("the same for memory", paged.metered(["run"]).megabytes / bare.metered(["run"]).megabytes, 1.5);
  }
}

/** Down for every other minute. It goes on so: each run finds one more incident in the log. */
function flapped(config) {
  const folder = scratch(config);
  const [run, state] = [folder.heartbeat(["run"]), `${folder.home}/.heartbeats/.state`];
  run();
  const start = Date.now() - 400 * DAY;
  // Only the last days are read line by line. The others need no notices.
  const lines = Array.from({ length: INCIDENTS }, (_, index) =>
    incidentLines("shop", start + 2 * index * MINUTE, start).slice(0, index < INCIDENTS - 2000 ? 3 : 9),
  );
  writeLog(folder, lines.flat(), start);
  appendFileSync(`${state}/runs.jsonl`, readFileSync(`${state}/runs.jsonl`, "utf8").repeat(1000));
  return {
    ...folder,
    run() {
      for (const [at, line] of incidentLines("shop", Date.now() - MINUTE, start))
        appendFileSync(`${folder.home}/${dayFile(at)}`, `\n${JSON.stringify(line)}`);
      run();
    },
  };
}
