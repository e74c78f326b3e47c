// `npm run bench [-- PART...]`, or `-- all`. Only ratios within one run mean anything.
// `everything=PATTERN` times the rows of that part whose names match.

import { cpus } from "node:os";
import { benchEverything } from "./everything.mjs";
import { benchFiles } from "./files.mjs";
import { benchGrowth } from "./growth.mjs";
import { benchHub } from "./hub.mjs";
import { benchLog } from "./log.mjs";
import { BY_CPU, printTables } from "./measure.mjs";
import { benchPage } from "./page.mjs";
import { benchCommands, benchHttps, benchLatency, benchMinute, benchPlain } from "./probes.mjs";
import { benchSimulate } from "./simulate.mjs";
import { benchStart } from "./start.mjs";
import { benchStatus } from "./status.mjs";
import { benchUrls } from "./urls.mjs";
import { benchWrites } from "./writes.mjs";

const BY_DEFAULT = {
  minute: benchMinute,
  https: benchHttps,
  plain: benchPlain,
  commands: benchCommands,
  start: benchStart,
  writes: benchWrites,
  hub: benchHub,
  status: benchStatus,
  everything: benchEverything,
};
const PARTS = {
  ...BY_DEFAULT,
  latency: benchLatency,
  slow: benchUrls,
  growth: benchGrowth,
  log: benchLog,
  page: benchPage,
  files: benchFiles,
  simulate: benchSimulate,
};

const named = process.argv.slice(2).flatMap((name) => (name === "all" ? Object.keys(PARTS) : name));
const unknown = named.find((name) => !Object.hasOwn(PARTS, name.split("=")[0]));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". Name any of: ${Object.keys(PARTS).join(", ")}, all.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}. Medians of ${BY_CPU ? "CPU" : "wall"} time.\n`,
);
for (const name of named.length > 0 ? named : Object.keys(BY_DEFAULT)) {
  try {
    const [part, rows] = name.split("=");
    await PARTS[part](rows);
  } catch (error) {
    console.error(`${name} failed: ${error.message}`);
    process.exitCode = 1;
  }
}
printTables();
