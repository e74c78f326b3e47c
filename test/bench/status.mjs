// What `status` of 10,000 records costs, against a Node script that only reads and parses them.
import { heading, race, report, scratch } from "./measure.mjs";

const BARE = `for (const file of fs.readdirSync(".heartbeats")) JSON.parse(fs.readFileSync(".heartbeats/" + file, "utf8"));`;

export function benchStatus() {
  const { write, node, heartbeat } = scratch();
  for (let index = 0; index < 10_000; index++) write(`.heartbeats/service-${index}.json`, record(index));
  const times = race(11, {
    script: node(["-e", BARE]),
    table: heartbeat(["status"], { exit: 1 }),
    json: heartbeat(["status", "--json"], { exit: 1 }),
  });
  heading("status of 10,000 records, against a script that only reads and parses them", times);
  report("the table", times.table / times.script, 1);
  report("--json", times.json / times.script, 1);
}

/** One in twenty has failed, and one in twenty is stale. */
function record(index) {
  const age = index * 1000 + (index % 20 === 1 ? 48 * 3_600_000 : 0);
  const at = `${new Date(Date.now() - age).toISOString().slice(0, -5)}Z`;
  const status = index % 20 === 0 ? "failed" : "ok";
  return JSON.stringify(
    {
      service: `service-${index}`,
      last_run: at,
      last_success: at,
      status,
      next_expected: "",
      detail: `copied ${index} files`,
    },
    undefined,
    2,
  );
}
