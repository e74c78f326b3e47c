import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { realFileSystems } from "../../src/setup/host-checks.ts";
import { scratchHome } from "../support/home.ts";
import { standIn } from "../support/host-tools.ts";
import { scheduledHome } from "../support/schedulers.ts";

const SERVER = String.raw`22 1 8:2 / / rw,relatime shared:1 - ext4 /dev/sda2 rw
23 22 0:5 / /proc rw - proc proc rw
24 22 0:25 / /tmp rw - tmpfs tmpfs rw
25 22 8:1 / /boot/efi rw shared:2 master:1 - vfat /dev/sda1 rw
26 22 8:2 /srv /var/www rw - ext4 /dev/sda2 rw
27 22 0:40 /@logs /var/log rw - btrfs /dev/sdb rw
28 22 0:41 /@home /home rw - btrfs /dev/sdb rw
29 22 8:33 / /mnt/my\040films rw - xfs /dev/sdc1 rw
30 22 8:49 / /mnt/archive ro - ext4 /dev/sdd1 ro
31 22 7:0 / /snap/core/1 ro - squashfs /dev/loop0 ro
32 22 8:65 / /media/me/stick rw - exfat /dev/sde1 rw
33 22 0:50 / /mnt/nas rw - nfs4 nas:/export rw
34 22 0:51 / /var/lib/docker rw - zfs tank/docker rw
35 34 0:52 / /var/lib/docker/zfs/graph/1 rw - zfs tank/docker/1 rw
36 22 8:81 / /mnt/hidden rw - ext4 /dev/sdf1 rw
37 36 0:53 / /mnt/hidden rw - tmpfs tmpfs rw`;

test("each disk that can fill up is named once", () => {
  expect(realFileSystems(SERVER, () => true)).toEqual(["/", "/home", "/boot/efi", "/mnt/my films", "/var/lib/docker"]);
});

test("a container's root is watched, and the files that are mounted into it are not", () => {
  const mounts = "1 0 0:9 / / rw - overlay overlay rw\n2 1 8:2 /hosts /etc/hosts rw - ext4 /dev/sda2 rw";
  expect(realFileSystems(mounts, (path) => path === "/")).toEqual(["/"]);
  expect(realFileSystems("", () => true)).toEqual(["/"]);
});

const namesIn = (toml) => parse(toml).checks.flatMap(({ name, type }) => (type === "disk" ? [] : name));

test("init writes checks for what answers, asks no remote Docker, and says what it left out", async () => {
  const { home, cli, read, json } = scratchHome();
  const bin = join(home, "bin");
  standIn(bin, "systemctl", { units: { "web.service": {} } });
  standIn(bin, "docker", { containers: { web: {}, job: { Status: "exited" } } });
  standIn(bin, "podman", { fault: { code: 125, stderr: "permission denied" } });
  const { stdout } = await cli(["init"], { env: { DOCKER_HOST: "ssh://elsewhere.invalid" } });
  expect(readFileSync(join(bin, "docker.env"), "utf8")).not.toContain("elsewhere");
  expect(namesIn(read("heartbeat.toml"))).toEqual(["memory", "load", "failed-units", "docker-containers"]);
  expect(stdout).toMatch(/Left out "podman-containers": .*permission denied/);

  const statuses = Object.fromEntries((await json(["run"])).checks.map(({ name, status }) => [name, status]));
  expect(statuses).toMatchObject({ "failed-units": "ok", "docker-containers": "ok" });
});

test("a unit that has failed already is shown, and its check is written", async () => {
  const { home, cli, read } = scratchHome();
  standIn(join(home, "bin"), "systemctl", { units: { "web.service": { ActiveState: "failed" } } });
  expect((await cli(["init"])).stdout).toMatch(/failed-units +failed +web.service has failed/);
  expect(namesIn(read("heartbeat.toml"))).toEqual(["memory", "load", "failed-units"]);
});

test("doctor names the program that a type needs, and the folder to put on the PATH", async () => {
  const { cli, inHome } = scheduledHome(`
    [[checks]]
    name = "nas"
    type = "ping"
    host = "127.0.0.1"
    [[checks]]
    name = "backup"
    type = "log"
    unit = "backup"`);
  await cli(["install", "--systemd"]);
  writeFileSync(inHome("bin/journalctl"), "#!/bin/sh\nexit 1\n", { mode: 0o700 });
  const { stdout } = await cli(["doctor"]);
  const missing = `is not on the PATH of systemd (${inHome("units-bin")})`;
  expect(stdout).toContain(`"nas": ping ${missing}`);
  expect(stdout).toContain(`"backup": journalctl ${missing}. Set a PATH with ${inHome("bin")} in an env_file`);
});

test("validate warns of limits that would never be reached", async () => {
  const checks = [
    ["load", "warn = 5"],
    ["load", "fail = 1"],
    ["ping", 'host = "127.0.0.1"\nmax_latency = 50'],
    ["disk", "min_free = 20"],
  ].map(([type, keys], index) => `[[checks]]\nname = "c${index}"\ntype = "${type}"\n${keys}\n`);
  const { stdout, stderr } = await scratchHome(checks.join("")).cli(["validate"]);
  expect(`${stdout}${stderr}`.match(/check "c.*/g)).toEqual([
    'check "c0": it fails at 3, before its "warn" of 5: raise "fail" too',
    'check "c2": its "max_latency" is 50 s: write milliseconds as "50ms"',
    'check "c3": its "min_free" is only 20 B: write a size as "20 GB"',
  ]);
});
