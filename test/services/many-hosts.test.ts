import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ROOT, scratchFolder, scratchHome } from "../support/home.ts";
import { channelToml } from "../support/hosted.ts";
import { daemon, eventually, freePort, receiver } from "../support/servers.ts";

const ROUTING = join(ROOT, "docs/prometheus/alertmanager.yml");
const HOSTS = Array.from({ length: 20 }, (_, index) => `web-${index + 10}`);
/** In seconds. All hosts must have run within `GROUP_WAIT`. The second member waits `PEER_TIMEOUT` for the first. */
const [GROUP_WAIT, PEER_TIMEOUT] = [20, 2];

/** Two members with the shipped routing, in which only the receivers' address and the first wait are changed. */
async function cluster(hook) {
  const routing = readFileSync(ROUTING, "utf8")
    .replaceAll("https://hooks.example.org", hook.url)
    .replace(/group_wait: .*/, `group_wait: ${GROUP_WAIT}s`);
  const gossip = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const members = [];
  for (const address of gossip) {
    const [cwd, port] = [scratchFolder(), await freePort()];
    writeFileSync(join(cwd, "config.yml"), routing);
    const flags = [
      "--config.file=config.yml",
      "--storage.path=.",
      `--web.listen-address=127.0.0.1:${port}`,
      `--cluster.listen-address=${address}`,
      `--cluster.advertise-address=${address}`,
      `--cluster.peer=${gossip[0]}`,
      `--cluster.peer-timeout=${PEER_TIMEOUT}s`,
    ];
    members.push({
      ...(await daemon("prometheus-alertmanager", flags, { port, cwd })),
      url: `http://127.0.0.1:${port}`,
    });
  }
  for (const { url } of members) {
    await eventually(async () => {
      const { cluster } = await (await fetch(`${url}/api/v2/status`)).json();
      return cluster.status === "ready" && cluster.peers.length === 2;
    });
  }
  return members;
}

test("an outage that 20 hosts see is one notification, also with one of two members stopped", {
  timeout: 180_000,
}, async () => {
  const [hook, shared] = [await receiver(), scratchFolder()];
  const members = await cluster(hook);
  const checks = ["database", "gateway"].map((name) => {
    writeFileSync(join(shared, name), "up");
    return `[[checks]]\nname = "${name}"\ntype = "file-watch"\npath = "${shared}/${name}"\nmin_size = 1\n`;
  });
  const channel = channelToml("alertmanager", { urls: members.map(({ url }) => url) });
  const homes = HOSTS.map((host) =>
    scratchHome(`[settings]\nhost = "${host}"\ntick = "1m"\n${checks.join("")}${channel}`),
  );

  /** Resolves to the hosts named in each notification about the service. */
  const outageOf = async (service) => {
    writeFileSync(join(shared, service), "");
    const runs = await Promise.all(homes.map((home) => home.cli(["run"])));
    expect(runs.map(({ code }) => code)).toEqual(HOSTS.map(() => 0));
    const told = () => hook.bodies.filter(({ groupLabels }) => groupLabels.service === service);
    await eventually(() => told().length > 0, { seconds: 2 * GROUP_WAIT });
    await sleep(2 * PEER_TIMEOUT * 1000);
    return told().map(({ alerts }) => alerts.map(({ labels }) => labels.host).sort());
  };

  expect(await outageOf("database")).toEqual([HOSTS]);
  for (const { url } of members) expect(await (await fetch(`${url}/api/v2/alerts`)).json()).toHaveLength(20);
  await members[0].stop();
  expect(await outageOf("gateway")).toEqual([HOSTS]);
  // The hosts also say that they cannot reach the stopped member, which may have been passed on by now.
  const others = hook.bodies.map(({ groupLabels }) => groupLabels.service).filter((service) => service !== "heartbeat");
  expect(others).toEqual(["database", "gateway"]);
  expect(hook.bodies.length).toBeLessThanOrEqual(3);
});

test("the shipped routing sends a team's alerts to that team", () => {
  const route = (...labels) =>
    `${execFileSync("amtool", ["config", "routes", "test", `--config.file=${ROUTING}`, ...labels], { stdio: "pipe" })}`;
  expect(route("alertname=HeartbeatServiceDown", "team=db")).toBe("db\n");
  expect(route("alertname=HeartbeatServiceDown")).toBe("ops\n");
});
