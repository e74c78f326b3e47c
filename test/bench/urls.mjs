// URL checks beside curl, Monit and check_http, against a server on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { heading, race, repeat, report, scratch } from "./measure.mjs";

const PEERS = { curl: "/usr/bin/curl", monit: "/usr/bin/monit", check_http: "/usr/lib/nagios/plugins/check_http" };

const SERVER = `let served = 0;
const server = require("http").createServer((request, response) => {
  if (request.url === "/served") return response.end(String(served));
  served++;
  request.url.startsWith("/slow") ? setTimeout(() => response.end("ok"), 100) : response.end("ok");
}).listen(0, "127.0.0.1", () => console.log(server.address().port));`;

export async function benchUrls() {
  const missing = Object.values(PEERS).filter((path) => !existsSync(path));
  if (missing.length > 0)
    return console.log(
      `\nURLs: skipped, for lack of ${missing.join(", ")} (Debian: curl, monit, monitoring-plugins-basic)`,
    );
  const server = spawn(process.execPath, ["-e", SERVER], { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  try {
    const port = Number(await once(server.stdout, "data"));
    const slow = contenders(port, "slow", 200);
    const slowTimes = { ...slow.race(7, "heartbeat", "curl"), ...slow.race(1, "monit") };
    heading("200 URLs that answer in 100 ms", slowTimes);
    report("against curl -Z, 64 at once", slowTimes.heartbeat / slowTimes.curl, 1.6);
    report("Monit against heartbeat", slowTimes.monit / slowTimes.heartbeat);

    const quickTimes = contenders(port, "quick", 1000).race(7, "heartbeat", "check_http", "monit");
    heading("1,000 URLs that answer at once", quickTimes);
    report("against check_http, 64 at once", quickTimes.heartbeat / quickTimes.check_http, 1);
    report("against Monit", quickTimes.heartbeat / quickTimes.monit);
  } finally {
    server.kill();
  }
}

function contenders(port, kind, count) {
  const base = `http://127.0.0.1:${port}`;
  const { home, write, command, heartbeat } = scratch(
    repeat(count, (index) => `[[checks]]\nname = "u${index}"\ntype = "url-health"\nurl = "${base}/${kind}/${index}"`),
  );
  const hosts = repeat(
    count,
    (index) =>
      `check host u${index} address 127.0.0.1\n  if failed port ${port} protocol http request "/${kind}/${index}" then alert`,
  );
  const monitrc = write(
    "monitrc",
    `${["idfile", "statefile", "pidfile"].map((file) => `set ${file} ${home}/${file}`).join("\n")}\n${hosts}\n`,
  );
  write("idfile", "0".repeat(32));
  const commands = {
    heartbeat: heartbeat(["run"]),
    curl: command(PEERS.curl, [
      "--no-progress-meter",
      "-f",
      "-Z",
      "--parallel-immediate",
      "--parallel-max",
      "64",
      `${base}/${kind}/[1-${count}]`,
    ]),
    monit: command(PEERS.monit, ["-c", monitrc, "validate"], { exit: 1 }),
    check_http: command("xargs", ["-P64", "-n1", PEERS.check_http, "-I", "127.0.0.1", "-p", `${port}`, "-u"], {
      input: repeat(count, (index) => `/${kind}/${index}`),
    }),
  };
  const served = () => Number(command(PEERS.curl, ["-s", `${base}/served`])());
  heartbeat(["run", "--strict"])();
  return {
    /** Every contender must really have asked for every URL. */
    race(rounds, ...names) {
      const before = served();
      const times = race(rounds, Object.fromEntries(names.map((name) => [name, commands[name]])));
      const asked = served() - before;
      if (asked !== rounds * names.length * count)
        throw new Error(`${names} made ${asked} requests in ${rounds} rounds of ${count}`);
      return times;
    },
  };
}
