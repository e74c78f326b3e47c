// The same probes, as heartbeat and each peer would make them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { race, repeat, scratch } from "./measure.mjs";

export const PEERS = { curl: "/usr/bin/curl", monit: "/usr/bin/monit" };

export const CURL_AT_ONCE = ["--no-progress-meter", "-Z", "--parallel-immediate", "--parallel-max", "64"];

export const STRICT_RUN = ["run", "--strict"];

function configOf({ urls, commands, disks, processes, caFile }) {
  const checks = [
    ...urls.map((url) => `type = "url-health"\nurl = "${url}"`),
    ...commands.map((command) => `type = "shell-command"\ncommand = "${command}"\ncondition = "< 90"`),
    ...disks.map((path) => `type = "disk"\npath = "${path}"\nwarn_percent = 100\nfail_percent = 100`),
    ...processes.map((name) => `type = "process"\nprocess = "${name}"`),
  ];
  const entries = repeat(checks.length, (index) => `[[checks]]\nname = "c${index}"\n${checks[index]}`);
  return caFile ? `[settings]\nca_file = "${caFile}"\n${entries}` : entries;
}

/** Each gives a function that makes all the probes once, and throws unless it says that all passed. */
export const CONTENDERS = {
  heartbeat(probes, { write, heartbeat }) {
    write("heartbeat.toml", configOf(probes));
    return heartbeat(STRICT_RUN);
  },

  package(probes, { write, nodePackage }) {
    write("heartbeat.toml", configOf(probes));
    return nodePackage(STRICT_RUN);
  },

  monit({ urls, commands, disks, processes, caFile }, { home, write, command }) {
    const checks = [
      ...urls.map((url) => {
        const { hostname, port, protocol, pathname } = new URL(url);
        const test = `port ${port} protocol ${protocol.slice(0, -1)} request "${pathname}" status = 200`;
        return `host NAME address ${hostname} if failed ${test} then alert`;
      }),
      ...commands.map((line) => `program NAME path "/bin/sh -c '${line}'" if status != 0 then alert`),
      ...disks.map((path) => `filesystem NAME path ${path} if space usage > 100% then alert`),
      ...processes.map((name) => `process NAME matching "${name}"`),
    ];
    const lines = [
      ...["idfile", "statefile", "pidfile"].map((file) => `set ${file} ${home}/${file}`),
      caFile ? `set ssl { verify: enable, cacertificatefile: ${caFile} }` : "",
      ...checks.map((check, index) => `check ${check.replace("NAME", `c${index}`)}`),
    ];
    write("idfile", "0".repeat(32));
    // It exits 1 whatever it finds, and tells of a failure on stderr. It starts commands, but does not await them.
    return command(PEERS.monit, ["-c", write("monitrc", `${lines.join("\n")}\n`), "validate"], { exit: 1 });
  },

  blackbox({ urls, exporter }, { command }) {
    const targets = urls.map((url) => `http://127.0.0.1:${exporter}/probe?module=http_2xx&target=${url}`);
    const ask = command(PEERS.curl, [...CURL_AT_ONCE, ...targets]);
    return () => expectCount("blackbox", "passes", ask().split("\nprobe_success 1\n").length - 1, urls.length);
  },
};

/**
 * The median times of the named contenders, after a round that warms them up. Their word is not taken for it: nginx
 * must have answered each URL in each round, as the first request of a connection that resumed no TLS session, and
 * each command must have left its mark.
 */
export function raceProbes(servers, work, rounds, names) {
  const entrants = names.map((name) => {
    const folder = scratch();
    const probes = probesOf(servers, work, name, folder.home);
    return { name, probes, marks: join(folder.home, "marks"), run: CONTENDERS[name](probes, folder) };
  });
  const commands = Object.fromEntries(entrants.map(({ name, run }) => [name, run]));
  servers.takeAnswers();
  race(1, commands);
  const times = race(rounds, commands);
  const answers = servers.takeAnswers();
  for (const { name, probes, marks } of entrants) {
    const session = work.scheme === "http" ? "-" : ".";
    expectEach(
      name,
      answers,
      (index) => `200 /${name}/${index} request=1 resumed=${session}`,
      probes.urls.length,
      rounds + 1,
    );
    const marked = existsSync(marks) ? readFileSync(marks, "utf8").split("\n") : [];
    expectEach(name, marked, (index) => `command ${index}`, probes.commands.length, rounds + 1);
  }
  return times;
}

export function probesOf({ ports, caFile }, { scheme = "https", urls = 0, commands = 0, host = false }, name, home) {
  return {
    urls: Array.from({ length: urls }, (_, index) => `${scheme}://localhost:${ports[scheme]}/${name}/${index}`),
    commands: Array.from({ length: commands }, (_, index) => `echo command ${index} >> ${home}/marks; echo 7`),
    disks: host ? ["/"] : [],
    processes: host ? ["nginx"] : [],
    caFile,
    exporter: ports.exporter,
  };
}

function expectEach(name, lines, lineOf, count, times) {
  for (let index = 0; index < count; index++) {
    const wanted = lineOf(index);
    expectCount(name, `of "${wanted}"`, lines.filter((line) => line === wanted).length, times);
  }
}

function expectCount(name, what, seen, expected) {
  if (seen !== expected) throw new Error(`${name}: ${seen} ${what}; expected ${expected}`);
}
