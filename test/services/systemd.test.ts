// A real systemd, as the first process of a container: the machine is read-only to it, and it has none of its units.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { inside } from "../support/namespace.ts";
import { daemon, eventually } from "../support/servers.ts";

const ODD = `100% "it's" $HOME \${HOME} \\n %h`;
const PATH = "/usr/bin:/bin";

test.each([[[]], [["--system"]]])("systemd-analyze finds no fault in the units %j", async (flags) => {
  const { home, write, cli, env } = scratchHome();
  const config = write(`${ODD}/heartbeat.toml`, '[settings]\ntick = "90s"');
  const { stdout } = await cli(["install", "--systemd", "--print", "--config", config, ...flags]);
  const files = [...stdout.matchAll(/^# (\/.*)\n([\s\S]*?)(?=^# \/|$(?!\n))/gm)].map(([, path, text]) =>
    write(join(home, "units", basename(path)), text, 0o644),
  );
  expect(files).toHaveLength(2);
  const scope = flags.length > 0 ? "--system" : "--user";
  const verdict = spawnSync("systemd-analyze", [scope, "verify", ...files], { env, encoding: "utf8" });
  expect(verdict).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

/** Our own place in the unified hierarchy, if we may make a group below it. */
function ownCgroup() {
  const root = /^\S+ (\S+) cgroup2 /m.exec(readFileSync("/proc/mounts", "utf8"))?.[1];
  const own = /^0::(.*)/m.exec(readFileSync("/proc/self/cgroup", "utf8"))?.[1];
  try {
    accessSync(join(root, own), constants.W_OK);
    return join(root, own);
  } catch {
    return undefined;
  }
}

async function boot(home) {
  const cgroup = mkdtempSync(join(ownCgroup(), "heartbeat-test-"));
  const removeGroups = () => spawnSync("find", [cgroup, "-depth", "-type", "d", "-delete"]).status === 0;
  onTestFinished(async () => void (await eventually(removeGroups)));

  const units = join(home, "units");
  mkdirSync(units);
  for (const target of ["default", "sysinit", "basic", "timers"])
    writeFileSync(join(units, `${target}.target`), "[Unit]\nDefaultDependencies=no\n");
  writeFileSync(join(home, "passwd"), `root:x:0:0:root:${home}:/bin/sh\n`);
  const masked = ["/run", "/etc/systemd", "/usr/lib/systemd/system-generators", "/usr/lib/systemd/user-generators"];
  const container = [
    ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", home, home],
    ["--bind", cgroup, "/sys/fs/cgroup", "--ro-bind", join(home, "passwd"), "/etc/passwd"],
    masked.filter((path) => existsSync(path)).flatMap((path) => ["--tmpfs", path]),
    ["--tmpfs", "/dev/shm", "--tmpfs", "/run/lock"],
    ["system", "user"].flatMap((scope) => ["--ro-bind", units, `/usr/lib/systemd/${scope}`]),
    ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup"],
    ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"],
    ["--as-pid-1", "--die-with-parent", "--new-session", "--setenv", "container", "bwrap"],
  ].flat();
  const start = `echo $$ > ${cgroup}/cgroup.procs && exec bwrap "$@" /usr/lib/systemd/systemd`;
  const server = await daemon("sh", ["-c", start, "sh", ...container]);
  const env = { HOME: home, PATH, XDG_RUNTIME_DIR: "/run/user/0" };
  const machine = await inside(server, "systemd", env);
  const answers = (scope) =>
    eventually(async () => (await machine.sh("systemctl", [scope, "show-environment"])).code === 0);
  await answers("--system");
  await machine.sh("mkdir", ["-p", "-m", "700", env.XDG_RUNTIME_DIR]);
  const login = [`--setenv=HOME=${home}`, `--setenv=XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR}`];
  await machine.sh("systemd-run", [...login, "/usr/lib/systemd/systemd", "--user"]);
  await answers("--user");
  return machine;
}

test.skipIf(!ownCgroup()).each(["--user", "--system"])("a %s timer runs on while a check hangs", async (scope) => {
  const home = scratchFolder();
  const { sh, cli } = await boot(home);
  const [config, dir] = ["heartbeat.toml", "records"].map((name) => join(home, ODD, name));
  mkdirSync(join(home, ODD));
  const slow = 'name = "slow"\ntype = "shell-command"\ncommand = "sleep 80"\ntimeout = 80';
  writeFileSync(config, `[settings]\ntick = "2s"\n[[checks]]\n${slow}`);
  const place = ["--config", config, "--dir", dir];
  const flags = [...place, ...(scope === "--system" ? [scope] : [])];

  expect(await cli(["install", "--systemd", ...flags])).toMatchObject({ code: 0, stderr: "" });
  expect((await cli(["install", ...flags])).stdout).toMatch(/^Already installed/);
  const runs = new Set();
  await eventually(() => runs.add(readFileSync(join(dir, "heartbeat.json"), "utf8")).size >= 2);
  expect(existsSync(join(dir, "slow.json"))).toBe(false);

  const problems = async () =>
    JSON.parse((await cli(["doctor", "--json", ...place])).stdout).findings.filter(({ level }) => level === "problem");
  const logout = scope === "--user" ? [{ text: expect.stringContaining("enable-linger") }] : [];
  expect(await problems()).toMatchObject(logout);
  await sh("systemctl", [scope, "stop", "heartbeat-run*.timer"]);
  expect(await problems()).toMatchObject([{ text: expect.stringContaining("is inactive") }, ...logout]);

  expect((await cli(["uninstall", ...flags])).stdout).toMatch(/^Removed/);
  expect((await sh("systemctl", [scope, "list-unit-files", "--no-legend", "heartbeat-run*"])).stdout).toBe("");
});
