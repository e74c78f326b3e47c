// Installs what is committed, as a user would. npm needs its registry, or its cache, for the dependencies.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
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
  "a git URL": async (clone) => [`git+file://${clone}`],
};

test.each(Object.keys(SOURCES))("installed from %s, it does its main job", { timeout: 600_000 }, async (source) => {
  const [clone, prefix] = [await cloned(), scratchFolder()];
  await npm(prefix, "install", "--global", "--prefix", prefix, ...(await SOURCES[source](clone)));
  rmSync(clone, { recursive: true });
  await expectMainJob(prefix);
});

test("after --ignore-scripts, it says that it is not built, and what to do", { timeout: 600_000 }, async () => {
  const clone = await cloned();
  const sources = { 'Run "npm run build" in': [clone], "again without": ["--install-links", `git+file://${clone}`] };
  for (const [advice, source] of Object.entries(sources)) {
    const prefix = scratchFolder();
    await npm(prefix, "install", "--global", "--prefix", prefix, "--ignore-scripts", ...source);
    await expect(run(join(prefix, "bin/heartbeat"), ["status"])).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`^heartbeat: it is not built.*${advice}.*\n$`),
    });
  }
});

test("the .deb and the tarball hold the same files, and do the main job", { timeout: 600_000 }, async () => {
  const [clone, unpacked] = [await cloned(), scratchFolder()];
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  await run("npm", ["run", "package", "--", `linux-${process.arch}`], { cwd: clone, env });
  const cwd = join(clone, "dist/release");
  const [deb, tarball] = [".deb", ".tar.gz"].map((end) => readdirSync(cwd).find((name) => name.endsWith(end)));
  expect((await run("sha256sum", ["--check", "SHA256SUMS"], { cwd })).stdout).toBe(`${tarball}: OK\n${deb}: OK\n`);

  await run("tar", ["-xzf", tarball, "--strip-components=1", "-C", unpacked], { cwd });
  await run("dpkg-deb", ["--raw-extract", deb, join(unpacked, "deb")], { cwd });
  expect(readdirSync(join(unpacked, "deb/DEBIAN")), "no script that could start anything").toEqual(["control"]);
  await run("cmp", ["heartbeat", "deb/usr/bin/heartbeat"], { cwd: unpacked });
  await run("diff", ["-r", "share", "deb/usr/share"], { cwd: unpacked });
  for (const [file, words] of Object.entries({
    "doc/heartbeat-cli/copyright": "MIT",
    "doc/heartbeat-cli/licenses/libraries.txt": "commander",
    "doc/heartbeat-cli/licenses/bun.txt": "JavaScriptCore",
    "bash-completion/completions/heartbeat": "complete ",
    "zsh/vendor-completions/_heartbeat": "#compdef heartbeat",
    "fish/vendor_completions.d/heartbeat.fish": "complete ",
  }))
    expect(readFileSync(join(unpacked, "share", file), "utf8")).toContain(words);
  await expectMainJob(join(unpacked, "deb/usr"));
});

async function cloned() {
  const clone = scratchFolder();
  await run("git", ["clone", "--quiet", ROOT, clone]);
  return clone;
}

async function expectMainJob(prefix) {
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
}
