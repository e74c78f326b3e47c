// Installs what is committed, as a user would. npm needs its registry, or its cache, for the dependencies.
import { execFile } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT, scratchFolder } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { receiver, serve } from "../support/servers.ts";

const run = promisify(execFile);
/** Without what `npm run` has set for this checkout, such as its prefix. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|userconfig|cafile))/.test(name)),
);
const npm = (cwd, ...args) => run("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });

const SOURCES = {
  "npm pack": async (clone) => {
    await npm(clone, "pack");
    return [
      join(
        clone,
        readdirSync(clone).find((name) => name.endsWith(".tgz")),
      ),
    ];
  },
  "a git URL": async (clone) => ["--install-links", `git+file://${clone}`],
};

test.each(Object.keys(SOURCES))("installed from %s, it does its main job", { timeout: 600_000 }, async (source) => {
  const [clone, prefix] = [scratchFolder(), scratchFolder()];
  await run("git", ["clone", "--quiet", ROOT, clone]);
  await npm(prefix, "install", "--global", "--prefix", prefix, ...(await SOURCES[source](clone)));
  rmSync(clone, { recursive: true });

  let code = 200;
  const [hook, site] = [await receiver(), await serve((_, response) => response.writeHead(code).end())];
  const { home, env, write, crontab } = scheduledHome(
    `[[checks]]\nname = "site"\ntype = "url-health"\nurl = "${site.url}"\n${hook.toml()}`,
  );
  write("heartbeat.d/more.toml", '[[checks]]\nname = "shell"\ntype = "shell-command"\ncommand = "true"\n');
  const heartbeat = (...args) => run(join(prefix, "bin/heartbeat"), args, { cwd: home, env });
  await heartbeat("install");
  expect(crontab()).toContain(prefix);
  const tick = async () => {
    const printed = await run("/bin/sh", ["-c", crontab().replace("* * * * * ", "")], { cwd: home, env: {} });
    expect(printed).toEqual({ stdout: "", stderr: "" });
    return hook.take();
  };

  expect(await tick()).toEqual([]);
  code = 503;
  expect([await tick(), await tick()]).toEqual([["failing site"], []]);
  code = 200;
  expect(await tick()).toEqual(["recovered site"]);
  expect((await heartbeat("status")).stdout).toMatch(/site\W+ok/);
});
