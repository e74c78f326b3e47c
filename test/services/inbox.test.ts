import { execFile, execFileSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { readRuns } from "../../src/store/runs.ts";
import { copyBuild, ROOT, scratchHome } from "../support/home.ts";
import { daemon, eventually, freePort, receiver } from "../support/servers.ts";

const [GROUP, ALICE, BOB, WEB, STRANGER] = [54_400, 54_401, 54_402, 54_403, 54_404];
const KEY = "your-own-random-key";
const MANUAL = readFileSync(`${ROOT}/docs/many-hosts.md`, "utf8");

const idsOf = (uid) => [`--reuid=${uid}`, `--regid=${uid}`, uid === STRANGER ? "--clear-groups" : `--groups=${GROUP}`];

function run(program, args, env) {
  return new Promise((resolve) =>
    execFile(program, args, { env, cwd: "/", timeout: 800_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

/** Root's folder with its inbox open, and a copy of heartbeat that every user can run. */
async function host(more = "") {
  const hook = await receiver();
  const home = scratchHome(`[settings]\nreport_group = ${GROUP}\n${more}\n${hook.toml()}`);
  chmodSync(home.home, 0o755);
  const program = copyBuild(`${home.home}/app`);
  const env = { PATH: home.env.PATH, HOME: "/nonexistent", HEARTBEAT_DIR: home.dir };
  const as = (uid, ...words) => run("setpriv", [...idsOf(uid), ...words], env);
  const tick = async () => {
    await home.cli(["run"]);
    return hook.take();
  };
  await tick();
  return { ...home, hook, program, tick, as, heartbeat: (uid, ...words) => as(uid, program, ...words) };
}

/** The latest that `webServer` has started. */
let nginx: Awaited<ReturnType<typeof daemon>>;

/** The manual's recipe, with both servers as an unprivileged user. */
async function webServer({ home, dir, env, program }, port?) {
  port ??= await freePort();
  const folder = `${home}/web`;
  mkdirSync(folder);
  chownSync(folder, WEB, WEB);
  const script = /```sh\n(#!.*?)```/s.exec(MANUAL)[1].replace("/usr/local/bin/heartbeat", program);
  writeFileSync(`${folder}/heartbeat.cgi`, script, { mode: 0o755 });
  const location = /```nginx\n(.*?)```/s
    .exec(MANUAL)[1]
    .replace("/usr/local/lib", folder)
    .replace("/run", folder)
    .replace("/var/lib/heartbeat", dir);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    `${folder}/nginx.conf`,
    `daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary.join(" ")} server { listen 127.0.0.1:${port}; ${location} } }`,
  );
  // The kernel ends both servers if this process is killed.
  const asWeb = [...idsOf(WEB), "--pdeathsig=TERM"];
  // The shell ends fcgiwrap's workers with it. They would outlive their parent.
  const workers = `trap 'trap "" TERM; kill -HUP 0' TERM; /usr/sbin/fcgiwrap -f -c 20 -s unix:${folder}/fcgiwrap.socket & wait`;
  await daemon("setpriv", [...asWeb, "sh", "-c", workers], { env: { PATH: env.PATH }, detached: true });
  await eventually(() => existsSync(`${folder}/fcgiwrap.socket`));
  nginx = await daemon("setpriv", [...asWeb, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], { port });
  return `http://127.0.0.1:${port}/ping/${KEY}`;
}

test("two users report to root's folder, and one cannot clear the other's failure", async () => {
  const { heartbeat, tick, record, json } = await host();
  expect(await heartbeat(ALICE, "exec", "dump", "--max-age", "2h", "--", "sh", "-c", "echo no space; exit 3")).toEqual({
    code: 3,
    stdout: "no space\n",
    stderr: "",
  });
  expect(await tick()).toEqual(["failing dump"]);
  expect(record("dump")).toMatchObject({ uid: ALICE, max_age_seconds: 7200, output: "no space" });

  await heartbeat(BOB, "beat", "dump");
  expect(await tick()).toEqual([`failing dump (uid ${BOB})`]);
  expect(record("dump")).toMatchObject({ status: "failed", runs: 1 });
  expect(await heartbeat(STRANGER, "beat", "dump")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("report_group"),
  });

  await heartbeat(ALICE, "beat", "dump");
  expect(await tick()).toEqual(["recovered dump"]);
  expect((await json(["doctor"])).findings).toContainEqual(expect.objectContaining({ topic: "inbox", level: "ok" }));
});

test("the empty record of another user's job heals with its next report", async () => {
  const { heartbeat, tick, record, dir } = await host();
  await heartbeat(ALICE, "beat", "dump");
  await tick();
  writeFileSync(`${dir}/dump.json`, "");
  expect(await tick()).toEqual(["failing dump"]);
  await heartbeat(ALICE, "beat", "dump");
  expect(await tick()).toEqual(["recovered dump"]);
  expect(record("dump").uid).toBe(ALICE);
});

test("a member can read and change nothing else", async () => {
  const { heartbeat, as, dir, cli, tick, record } = await host();
  await cli(["beat", "roots", "--status", "failed"]);
  await heartbeat(ALICE, "beat", "hers");
  const report = `.inbox/${readdirSync(`${dir}/.inbox`).sort().at(-1)}`;
  const tries = ["ls .", "ls .inbox", "cat roots.json", "cat .state/state.json", "touch new.json", "rm -f roots.json"];
  for (const command of [...tries, `rm -f ${report}`, `echo >> ${report}`])
    expect((await as(BOB, "sh", "-c", `cd ${dir} && ${command}`)).stderr, command).toMatch(/denied|not permitted/);
  await heartbeat(BOB, "beat", "roots");
  await tick();
  expect([record("roots").status, record("hers").status]).toEqual(["failed", "ok"]);
});

test("an inbox that another user made in a folder open to all is not believed", async () => {
  const { as, heartbeat, dir, cli, record } = await host();
  await cli(["beat", "roots", "--status", "failed"]);
  await heartbeat(BOB, "beat", "roots");
  chownSync(`${dir}/.inbox`, BOB, BOB);
  expect((await as(BOB, "ls", `${dir}/.inbox`)).stdout).not.toBe("");
  expect((await cli(["run"])).stderr).toContain(`it belongs to uid ${BOB}`);
  expect(record("roots").status).toBe("failed");
});

test("the folder's owner need not be root, and --no-overlap holds for a member", async () => {
  const { as, heartbeat, program, home, record } = await host();
  const dir = `${home}/alices`;
  mkdirSync(dir, { mode: 0o700 });
  chownSync(dir, ALICE, ALICE);
  writeFileSync(`${home}/alice.toml`, `[settings]\nreport_group = ${GROUP}`);
  onTestFinished(() => rmSync(`/tmp/heartbeat-${BOB}`, { recursive: true, force: true }));
  const tick = () => heartbeat(ALICE, "run", "--dir", dir, "--config", `${home}/alice.toml`);
  await tick();
  const exec = [program, "exec", "his", "--dir", dir, "--no-overlap", "--"];
  expect(await as(BOB, ...exec, "timeout", "60", ...exec, "false")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("skipped"),
  });
  expect(await tick()).toMatchObject({ code: 0, stderr: "" });
  expect(record("../alices/his")).toMatchObject({ uid: BOB, status: "ok", runs: 1, skips: 1 });
});

test("a member's job is not dead while its report waits, and is once it was killed", async () => {
  const { heartbeat, tick, json, write, home, record } = await host();
  const waits = heartbeat(ALICE, "exec", "slow", "--", "sh", "-c", `until [ -e ${home}/go ]; do sleep 0.1; done`);
  await eventually(async () => (await tick()) && record("slow").running);
  write(`${home}/go`, "");
  await waits;
  expect((await json(["status"])).services.find(({ service }) => service === "slow").classification).toBe("ok");
  await heartbeat(ALICE, "exec", "killed", "--", "sh", "-c", "kill -KILL $PPID");
  expect(await tick()).toEqual(["failing killed"]);
});

test("the manual's forced command for ssh takes an exit code, and nothing else", async () => {
  const { as, dir, program, tick } = await host();
  const command = JSON.parse(/command=(".*") ssh-/.exec(MANUAL)[1])
    .replace("/var/lib/heartbeat", dir)
    .replace("heartbeat", program);
  const call = (words) => as(ALICE, "env", `SSH_ORIGINAL_COMMAND=${words}`, "sh", "-c", command);
  expect([(await call("0 --status ok")).code, (await call("3")).code]).toEqual([2, 0]);
  expect(await tick()).toEqual(["failing backup"]);
});

test("curl, exec and borgmatic report through nginx and fcgiwrap", async () => {
  const monitor = await host();
  const { tick, record, write, path, env } = monitor;
  const url = await webServer(monitor);
  const curl = async (...args) =>
    (await run("curl", ["-s", "-o", "/dev/null", "-w", "%{http_code}", ...args], env)).stdout;
  const log = `@${write("log", `${"x\n".repeat(1_000_000)}the end`)}`;
  expect([
    await curl(`${url}/a`),
    await curl("--head", `${url}/a`),
    await curl("--data-binary", log, `${url}/a/7`),
    await curl("--data-binary", log, `${url}x/a`),
    await curl(`${url}/_a`),
  ]).toEqual(["200", "200", "200", "404", "400"]);
  await scratchHome().cli(["exec", "far", "--report-to", url, "--", "sh", "-c", "echo no route >&2; exit 2"]);
  expect((await tick()).sort()).toEqual(["failing a", "failing far"]);
  expect(record("a")).toMatchObject({ runs: 3, uid: WEB, detail: "exit 7: x x the end" });
  expect(record("far").detail).toMatch(/^exit 2 after .*: no route$/);

  const config = write(
    "borgmatic.yaml",
    JSON.stringify({
      location: { source_directories: [path("log")], repositories: [path("repository")] },
      hooks: { healthchecks: { ping_url: `${url}/borg` } },
    }),
  );
  const backUp = () => run("borgmatic", ["-c", config, "create"], env);
  expect((await backUp()).code).not.toBe(0);
  expect(await tick()).toEqual(["failing borg"]);
  expect(record("borg").output).toContain("returned non-zero exit status 2");
  execFileSync("borg", ["init", "--encryption", "none", path("repository")], { env, stdio: "ignore" });
  expect((await backUp()).code).toBe(0);
  expect(await tick()).toEqual(["recovered borg"]);
  expect(record("borg")).toMatchObject({ runs: 2, started_at: expect.any(String) });
}, 240_000);

test("a host whose deadman_url is another's receive is missed there when its runs stop", async () => {
  const beta = await host('[[services]]\nname = "alpha"\nmax_age = "2m"');
  await host(`deadman_url = "${await webServer(beta)}/alpha"`);
  expect(await beta.tick()).toEqual([]);
  expect(beta.record("alpha").status).toBe("ok");
  await beta.cli(["run"], { at: Date.now() + 3 * 60_000 });
  expect(beta.hook.take()).toEqual(["failing alpha"]);
});

test("of 1,000 pings, 20 at a time beside running ticks, each is counted once", async () => {
  const monitor = await host();
  const url = await webServer(monitor);
  let isSending = true;
  const ticking = async () => {
    while (isSending) await monitor.tick();
  };
  const ticks = [ticking(), ticking()];
  const args = ["-s", "--parallel", "--parallel-immediate", "--parallel-max", "20", `${url}/job-[0-3]?n=[1-250]`];
  const { stdout } = await run("curl", args, monitor.env);
  isSending = false;
  await Promise.all(ticks);
  await monitor.tick();
  expect(stdout).toBe("OK".repeat(1000));
  for (const name of ["job-0", "job-1", "job-2", "job-3"]) {
    expect(monitor.record(name).runs).toBe(250);
    expect(readRuns(monitor.dir, name, 1000)).toHaveLength(250);
  }
  expect(monitor.hook.notices()).toEqual([]);
}, 900_000);

test("six hosts and their hub: a dead Redis, a dead host and a dead hub are each told once", async () => {
  const hub = await host('host = "mon"\ntick = "1m"');
  const base = (await webServer(hub)).replace(KEY, "");
  const [port, spare] = [await freePort(), await receiver()];
  const startRedis = () =>
    daemon("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""], { port, cwd: hub.home });
  const redis = await startRedis();
  const config = `[settings]\nhost = "\${NAME}"\ntick = "\${TICK:-1m}"\nreport_to = "${base}\${HUB_KEY}"
    [[checks]]\nname = "redis"\ntype = "tcp"\nhost = "127.0.0.1"\nport = ${port}\nsend = "PING\\r\\n"\nexpect = "PONG"
    ${spare.toml("spare")}standby = true`;
  const hosts = [];
  for (const NAME of ["db1", "db2", "web1", "web2", "web3", "web4"]) {
    const { stdout } = await hub.cli(["receive", "--key-for", NAME], { env: { HEARTBEAT_PING_KEY: KEY } });
    const { cli } = scratchHome(config);
    hosts.push((more = {}) => cli(["run"], { env: { NAME, HUB_KEY: stdout.trim(), ...more } }));
  }
  const runAll = async (some = hosts) => (await Promise.all(some.map((one) => one()))).map(({ code }) => code);
  const messages = async () => {
    await hub.tick();
    return hub.hook.bodies.splice(0).map(({ text }) => text);
  };
  /** The hub runs after each pair of hosts. */
  const staggered = async () => {
    const sent = [];
    for (const first of [0, 2, 4]) {
      await runAll(hosts.slice(first, first + 2));
      sent.push(...(await messages()));
    }
    return sent;
  };
  expect(await runAll()).toEqual([0, 0, 0, 0, 0, 0]);
  expect(await messages()).toEqual([]);

  await redis.stop();
  expect(await staggered()).toEqual([
    expect.stringMatching(/^\[mon\] redis failed on 2 hosts: db1, db2: .*$/),
    expect.stringMatching(/^\[mon\] redis failed on 4 hosts: web1, web2, web3, web4: .*$/),
  ]);
  await startRedis();
  expect(await staggered()).toEqual([
    expect.stringMatching(/redis recovered .* on 2 hosts/),
    expect.stringMatching(/redis recovered .* on 4 hosts/),
  ]);

  await hosts[5]({ TICK: "1s" });
  const silence = await eventually(async () => (await messages()).join("\n"));
  expect(silence).toMatch(/^\[mon\] web4 failed: host web4 is silent[^\n]*$/);
  expect(await messages()).toEqual([]);
  expect((await hub.cli(["status"])).stdout).toMatch(/web4\/redis +unknown/);
  expect(spare.bodies).toEqual([]);

  await nginx.stop();
  for (const _ of [1, 2]) expect(await runAll(hosts.slice(0, 5))).toEqual([1, 1, 1, 1, 1]);
  expect(spare.bodies.map(({ host }) => host).sort()).toEqual(["db1", "db2", "web1", "web2", "web3"]);
  expect(spare.bodies[0].text).toContain("cannot report to the hub");
}, 120_000);
