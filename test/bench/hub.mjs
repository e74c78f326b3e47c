// A hub's run with a new report from every host, beside a run of 1,000 plain URLs.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CONTENDERS, probesOf } from "./contenders.mjs";
import { heading, median, race, report, scratch } from "./measure.mjs";
import { onServers } from "./probes.mjs";

const SERVICES = 50;

export const benchHub = onServers((servers) => {
  const folder = scratch();
  const urls = CONTENDERS.heartbeat(
    probesOf(servers, { scheme: "http", urls: 1000 }, "heartbeat", folder.home),
    folder,
  );
  const [large, small] = [hubOf(200), hubOf(20)];
  const rounds = Array.from({ length: 8 }, () => {
    for (const hub of [large, small]) hub.receive();
    return race(1, { "200 hosts": large.run, "20 hosts": small.run, "1,000 URLs": urls });
  }).slice(1);
  const times = Object.fromEntries(
    Object.keys(rounds[0]).map((name) => [name, median(rounds.map((one) => one[name]))]),
  );
  const { summary } = JSON.parse(large.heartbeat(["status", "--json"])());
  if (summary.ok !== 200 * (SERVICES + 1) + 1) throw new Error(`the hub has ${summary.ok} services that are ok`);

  heading(`A hub for 200 hosts of ${SERVICES} services`, times);
  report("against 1,000 plain URLs", times["200 hosts"] / times["1,000 URLs"], 2);
  report("against 20 hosts", times["200 hosts"] / times["20 hosts"], 12);
  large.receive();
  const start = Date.now();
  report("peak memory", large.metered(["run"]).megabytes, 300, "MB");
  const written = readdirSync(large.dir, { recursive: true })
    .map((file) => statSync(join(large.dir, file)))
    .filter((file) => file.isFile() && file.mtimeMs > start);
  report("written for unchanged reports", written.length, 10, "files");
});

/** `receive` writes the files that the CGI program would, since its time is no part of a run. */
function hubOf(hosts) {
  const hub = scratch('[settings]\nhost = "hub"\ntick = "1m"');
  let sequence = 0;
  function receive() {
    const at = Date.now();
    sequence++;
    const services = Array.from({ length: SERVICES }, (_, index) => ({
      name: `service-${index}`,
      class: "ok",
      message: `HTTP 200 in ${sequence + index} ms`,
      lastRun: at,
      lastSuccess: at,
      threshold: 180_000,
      duration: 12,
    }));
    for (let index = 0; index < hosts; index++) {
      const report = {
        version: 1,
        host: `web${index}`,
        origin: `origin${index}`,
        sequence,
        at,
        tick: 60_000,
        services,
      };
      hub.write(`.heartbeats/.inbox/.host-${index}`, JSON.stringify({ receivedAt: at, report }));
    }
  }
  return { ...hub, dir: join(hub.home, ".heartbeats"), receive, run: hub.heartbeat(["run"]) };
}
