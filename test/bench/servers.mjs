// The daemons that the probes' benchmarks need, on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, truncateSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scratch } from "./measure.mjs";

export const SERVERS = {
  nginx: "/usr/sbin/nginx",
  blackbox: "/usr/bin/prometheus-blackbox-exporter",
  openssl: "/usr/bin/openssl",
};

/** Gives `work` an nginx that answers 200 to everything, and a blackbox exporter that trusts it. */
export async function withServers(work) {
  const { home, write } = scratch();
  const [plain, secure, exporter] = await freePorts(3);
  const [caFile, log] = [certify(home), join(home, "access.log")];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  write(
    "nginx.conf",
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      log_format brief "$status $uri request=$connection_requests resumed=$ssl_session_reused";
      access_log ${log} brief; ${temporary.join(" ")}
      server {
        listen 127.0.0.1:${plain}; listen 127.0.0.1:${secure} ssl;
        ssl_protocols TLSv1.3; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        return 200 ok;
      }
    }`,
  );
  const http = { preferred_ip_protocol: "ip4", tls_config: { ca_file: caFile } };
  write("blackbox.yml", JSON.stringify({ modules: { http_2xx: { prober: "http", http } } }));

  const start = (program, args) => spawn(program, args, { cwd: home, env: {}, stdio: ["ignore", "ignore", "inherit"] });
  const listen = `--web.listen-address=127.0.0.1:${exporter}`;
  const daemons = [
    start(SERVERS.nginx, ["-p", home, "-c", "nginx.conf", "-e", "stderr"]),
    start(SERVERS.blackbox, ["--config.file=blackbox.yml", "--log.level=error", listen]),
  ];
  try {
    await Promise.all([secure, exporter].map(untilListening));
    await work({
      ports: { http: plain, https: secure, exporter },
      caFile,
      /** What nginx has answered since the last call, in the `brief` format. `resumed` is "r", "." for no, or "-". */
      takeAnswers() {
        const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
        truncateSync(log);
        return lines;
      },
    });
  } finally {
    for (const daemon of daemons) daemon.kill();
  }
}

/** Writes key.pem and cert.pem for loopback, and gives the path of the latter. */
export function certify(home) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  const names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync(SERVERS.openssl, `${request} ${names}`.split(" "), { cwd: home, stdio: "ignore" });
  return join(home, "cert.pem");
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function untilListening(port) {
  for (let tries = 0; tries < 100; tries++) {
    const socket = connect(port, "127.0.0.1");
    try {
      return await once(socket, "connect");
    } catch {
      await sleep(100);
    } finally {
      socket.destroy();
    }
  }
  throw new Error(`nothing listens on port ${port}`);
}
