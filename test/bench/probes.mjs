// Runs in which every check is due, beside the peers, against nginx on loopback.
import { existsSync } from "node:fs";
import { CONTENDERS, PEERS, probesOf, raceProbes, STRICT_RUN } from "./contenders.mjs";
import { GNU_TIME, heading, median, report, scratch } from "./measure.mjs";
import { SERVERS, withServers } from "./servers.mjs";

const PACKAGES = "curl monit nginx-light openssl prometheus-blackbox-exporter time";
const TYPICAL_MINUTE = { urls: 20, commands: 5, host: true };

export const benchMinute = onServers((servers) => {
  const times = raceProbes(servers, TYPICAL_MINUTE, 9, ["heartbeat", "monit", "package"]);
  heading("A typical minute", times);
  report("against Monit", times.heartbeat / times.monit, 0.08);
  const folder = scratch();
  CONTENDERS.heartbeat(probesOf(servers, TYPICAL_MINUTE, "heartbeat", folder.home), folder)();
  report("peak memory", median([1, 2, 3].map(() => folder.metered(STRICT_RUN).megabytes)), 60, "MB");
  report("the Node package against Monit", times.package / times.monit);
});

export const benchHttps = onServers((servers) => {
  const times = raceProbes(servers, { urls: 200 }, 9, ["heartbeat", "blackbox"]);
  heading("200 HTTPS URLs", times);
  report("against blackbox_exporter", times.heartbeat / times.blackbox, 0.8);
});

export const benchPlain = onServers((servers) => {
  const times = raceProbes(servers, { scheme: "http", urls: 1000 }, 9, ["heartbeat", "blackbox", "monit"]);
  heading("1,000 plain URLs that answer at once", times);
  report("against blackbox_exporter", times.heartbeat / times.blackbox, 0.5);
  report("against Monit", times.heartbeat / times.monit, 3);
});

export const benchCommands = onServers((servers) => {
  const times = raceProbes(servers, { commands: 200 }, 5, ["heartbeat", "monit"]);
  heading("200 commands", times);
  report("against Monit", times.heartbeat / times.monit, 0.3);
});

export function onServers(bench) {
  return () => {
    const missing = [...Object.values({ ...PEERS, ...SERVERS }), GNU_TIME].filter((path) => !existsSync(path));
    if (missing.length > 0) throw new Error(`${missing.join(", ")} not found. On Debian: apt install ${PACKAGES}`);
    return withServers(bench);
  };
}

/** What heartbeat says that a server took, alone and among other checks, beside what curl says. */
export const benchLatency = onServers((servers) => {
  const latencyIn = (work) => {
    const folder = scratch();
    const run = CONTENDERS.heartbeat(probesOf(servers, work, "heartbeat", folder.home), folder);
    return () => {
      run();
      const { services } = JSON.parse(folder.heartbeat(["status", "--json"])());
      const latencies = services.flatMap(({ detail }) => /^HTTP 200 in (\d+) ms$/.exec(detail)?.[1] ?? []);
      if (latencies.length !== work.urls) throw new Error(`${latencies.length} latencies for ${work.urls} URLs`);
      return median(latencies.map(Number));
    };
  };
  const [url] = probesOf(servers, { urls: 1 }, "curl").urls;
  const curl = scratch().command(PEERS.curl, ["-fsS", "--cacert", servers.caFile, "-w", " %{time_total}", url]);
  const meters = {
    alone: latencyIn({ urls: 1 }),
    "in the typical minute": latencyIn(TYPICAL_MINUTE),
    curl: () => 1000 * Number(curl().split(" ")[1]),
  };
  const rounds = Array.from({ length: 9 }, () => Object.values(meters).map((meter) => meter()));
  const times = Object.fromEntries(
    Object.keys(meters).map((name, index) => [name, median(rounds.map((round) => round[index]))]),
  );
  heading("The latency reported for an HTTPS URL", times);
  report("alone, more than curl", times.alone - times.curl, 15, "ms");
  report("in the typical minute", times["in the typical minute"] - times.curl, undefined, "ms");
});
