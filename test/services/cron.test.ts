// Debian's cron, in namespaces of its own: the machine's crontabs are out of its reach, and of ours.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PRIVATE_CRON } from "../support/crontab.ts";
import { copyBuild, LAUNCHER, scratchFolder } from "../support/home.ts";
import { namespace } from "../support/namespace.ts";
import { daemon, eventually, freePort, receiver } from "../support/servers.ts";

function nginx(folder, port) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const http = `access_log off; ${temporary.join(" ")} server { listen 127.0.0.1:${port}; return 200; }`;
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {} http { ${http} }`,
  );
  return daemon("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { port });
}

test("four real minutes under cron: healthy, down, still down, up again", { timeout: 330_000 }, async () => {
  const home = scratchFolder();
  const odd = join(home, "100% it's a \\%dir");
  const launcher = [...LAUNCHER.slice(0, -1), copyBuild(odd)];
  const [program, ...script] = launcher;
  const [config, dir] = ["heartbeat.toml", "records"].map((name) => join(odd, name));
  const [hook, port] = [await receiver(), await freePort()];
  const sh = await namespace(PRIVATE_CRON, { HOME: home, PATH: "/usr/bin:/bin:/usr/sbin:/sbin" });
  const cli = (...args) => sh(program, [...script, "--config", config, "--dir", dir, ...args]);
  const check = `[[checks]]\nname = "site"\ntype = "url-health"\nurl = "http://127.0.0.1:${port}"\n`;
  writeFileSync(config, `[settings]\ntick = "1m"\n${check}${hook.toml()}`);
  const server = await nginx(home, port);

  // What cron would mail goes to a file. The job runs once, and then no more.
  const output = join(home, "output");
  writeFileSync(join(home, "shell"), `#!/bin/sh\nexec /bin/sh "$@" >> ${output} 2>&1\n`, { mode: 0o755 });
  const job = `${launcher.map((word) => `"${word}"`).join(" ")} --dir "${dir}" exec backup --max-age 90s -- touch done`;
  writeFileSync(join(home, "backup.sh"), `[ -f done ] || ${job}\n`);
  const theirs = `SHELL=${home}/shell\n* * * * * sh backup.sh\n`;

  // The machine's own crontab gets a config and a folder of its own.
  const systemDir = join(odd, "system");
  mkdirSync(systemDir);
  writeFileSync(join(systemDir, "c.toml"), '[[checks]]\nname = "ok"\ntype = "shell-command"\ncommand = "true"\n');
  const system = (...args) =>
    sh(program, [...script, ...args, "--system", "--config", join(systemDir, "c.toml"), "--dir", systemDir]);

  expect(await sh("crontab", ["-"], { input: theirs })).toMatchObject({ code: 0 });
  expect(await cli("install", "--cron")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Installed/) });
  const installed = (await sh("crontab", ["-l"])).stdout;
  expect(installed).toBe(theirs + (await cli("install", "--cron", "--print")).stdout);
  expect((await cli("install", "--cron")).stdout).toMatch(/^Already installed/);
  expect((await sh("crontab", ["-l"])).stdout).toBe(installed);
  expect((await system("install", "--cron")).stdout).toMatch(/^Installed in \/etc\/cron.d\/heartbeat-run-/);
  expect((await system("install", "--cron")).stdout).toMatch(/^Already installed/);
  // Only now, so that all entries share their first minute. cron also misses a change made in the second of its start.
  expect(await sh("cron", [])).toMatchObject({ code: 0 });

  let lastRun: string;
  const noticesOfNextRun = async () => {
    const read = () => JSON.parse(readFileSync(join(dir, "heartbeat.json"), "utf8")).last_run;
    lastRun = await eventually(() => read() !== lastRun && read(), { seconds: 80, what: "cron to start a run" });
    return hook.take();
  };
  expect(await noticesOfNextRun()).toEqual([]);
  await eventually(() => existsSync(join(home, "done")) && existsSync(join(systemDir, "ok.json")));
  expect(await cli("doctor")).toMatchObject({ code: 0, stdout: expect.not.stringContaining("warning") });

  await server.stop();
  expect(await noticesOfNextRun()).toEqual(["failing site"]);
  expect(await noticesOfNextRun()).toEqual(["failing backup"]);
  await nginx(home, port);
  expect(await noticesOfNextRun()).toEqual(["recovered site"]);
  expect(readFileSync(output, "utf8")).toBe("");

  await cli("uninstall");
  await system("uninstall");
  expect((await sh("crontab", ["-l"])).stdout).toBe(theirs);
  expect((await sh("ls", ["-A", "/etc/cron.d"])).stdout).toBe("");
});
