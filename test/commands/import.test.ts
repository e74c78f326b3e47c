import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { wrapCrontab } from "../../src/setup/import/wrap-crontab.ts";
import { minute } from "../support/configs.ts";
import { VARIED_CRONTAB, writeScripts } from "../support/crontab.ts";
import { copyBuild, scratchHome } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";

const wrap = (text, hasUsers = false, kind = "vixie") =>
  wrapCrontab(text, {
    kind,
    hasUsers,
    launch: () => ({ launcher: ["heartbeat"], flags: [] }),
    isTaken: (name) => name === "db",
  });

/** The line as the manual shows it, with heartbeat's call in place of the function that makes it. */
const inShort = (text) =>
  text.replace(
    /watched\(\) .*? exec (?:\S+ )?\S*heartbeat(\.cjs)? (exec .* --) "\$@"; exec "\$@"; \}; watched/g,
    "heartbeat $2",
  );

/** Runs each job once, as crontab(5) describes it. Returns what each printed, and the files that they left. */
function runAsCron(text, { home, env }) {
  const variables = { ...env, SHELL: "/bin/sh" };
  const ends = text.split("\n").flatMap((line) => {
    const [, name, value] = /^(\w+) *= *"?(.*?)"?$/.exec(line) ?? [];
    if (name) variables[name] = value;
    const [, rest] = /^\s*(?:@\w+|[\d*]\S*(?:\s+\S+){4})\s+(.*)/.exec(line) ?? [];
    if (!rest) return [];
    const [command, ...input] = rest.split(/(?<!\\)%/).map((part) => part.replaceAll("\\%", "%"));
    const options = { cwd: home, env: variables, input: input.join("\n"), encoding: "utf8" };
    const { status, stdout, stderr } = spawnSync(variables.SHELL, ["-c", command], options);
    return [{ status, stdout, stderr }];
  });
  const files = readdirSync(home, { recursive: true }).filter((file) => !/^(\.|bin)/.test(file));
  const read = (file) => statSync(`${home}/${file}`).isFile() && readFileSync(`${home}/${file}`, "utf8");
  return { ends, files: Object.fromEntries(files.map((file) => [file, read(file)])) };
}

test("twenty varied lines give the same output, exit codes and files after the import", async () => {
  const [plain, wrapped] = [scratchHome("# empty"), scratchHome("# empty")];
  for (const home of [plain, wrapped]) writeScripts(home);
  await wrapped.cli(["run"]);
  const imported = await wrapped.json(["import", "crontab", "-"], { input: VARIED_CRONTAB });
  expect([imported.wrapped.length, imported.left]).toEqual([20, []]);
  expect(runAsCron(imported.crontab, wrapped)).toEqual(runAsCron(VARIED_CRONTAB, plain));

  const records = imported.wrapped.map(({ name }) => wrapped.record(name));
  expect(records.map(({ schedule }) => schedule)).toEqual(imported.wrapped.map(({ schedule }) => schedule));
  expect(wrapped.record("fails-2").detail).toContain("disk is full");
  expect((await wrapped.cli(["import", "crontab", "-"], { input: imported.crontab })).stdout).toBe(imported.crontab);
});

test.each(["/bin/sh", "/bin/bash"])(
  "every redirection gives the same output, files and exit code in %s",
  async (shell) => {
    const commands = [
      ...[
        ">>log 2>&1",
        "> log 2>&1",
        ">log 2>&1 # note",
        ">log 2>/dev/null",
        ">log >/dev/null",
        ">log 2>&1 >/dev/null",
        "2>log >/dev/null",
        "2>log >/dev/null 2>&1",
        "2>>log 1>&2",
        ">&2 2>/dev/null",
        ">/dev/null 2>&1",
        ">/dev/null 2>log",
        "1>>/dev/null 2>>/dev/null",
        "2>&1",
        "2>&1 >/dev/null",
        "2>&1 word >/dev/null",
        "2>&1 | cat >log",
        "3>/dev/null",
        "3>&1 1>&2 2>&3 >/dev/null",
        "2 >/dev/null",
        "word>/dev/null",
        "<>/dev/null",
        "'>log' 2>/dev/null",
        ...(shell === "/bin/bash" ? ["&>/dev/null", "&>>log", ">log &>/dev/null", "&>log 2>/dev/null"] : []),
      ].map((redirections) => `./job ${redirections}`),
      "cd . && ./job >> log 2>&1",
      "./job; ./job >/dev/null 2>&1",
      "(./job; ./job) >> log 2>&1",
      "(./job >log; ./job) >/dev/null 2>&1",
      "(./job)2>/dev/null",
      "{ ./job; ./job; } >log 2>&1",
      ">log ./job 2>&1",
    ];
    const lines = commands.map((command, index) => `@daily ${command.replaceAll("log", `log-${index}`)}\n`);
    const text = `SHELL=${shell}\n${lines.join("")}`;
    const [plain, wrapped] = [scratchHome("# empty"), scratchHome("# empty")];
    for (const home of [plain, wrapped])
      home.write(`${home.home}/job`, '#!/bin/sh\necho err >&2; echo out "$@"; echo "$@" >>args; exit 3\n', 0o755);
    await wrapped.cli(["run"]);
    const imported = await wrapped.json(["import", "crontab", "-"], { input: text });
    const before = runAsCron(text, plain);
    expect([imported.left, before.files["log-0"]]).toEqual([[], "err\nout\n"]);
    expect(runAsCron(imported.crontab, wrapped)).toEqual(before);
  },
);

describe("a line", () => {
  test.each([
    ["/usr/bin/certbot renew -q", "certbot-renew", "/bin/sh -c '/usr/bin/certbot renew -q'"],
    ["/opt/db.sh >/dev/null 2>&1", "db-2", "/bin/sh -c '/opt/db.sh' >/dev/null 2>&1"],
    [
      "cd /srv && python3 sync.py >/dev/null 2>&1 # x",
      "sync",
      "/bin/sh -c 'cd /srv && python3 sync.py' >/dev/null 2>&1 # x",
    ],
    ["dump | gzip >/dev/null", "dump", "/bin/sh -c 'dump | gzip >/dev/null'"],
    ["/bin/task >>log 2>&1", "task", "/bin/sh -c '/bin/task >>log 2>&1'"],
    ["pgrep task || task -f", "pgrep-task", "/bin/sh -c 'pgrep task || task -f'"],
    ["docker ps | grep web", "docker-ps", "/bin/sh -c 'docker ps | grep web'"],
    ["task &>/dev/null", "task", "/bin/sh -c 'task' &>/dev/null"],
    ["$RUN $APP/scripts/reindex", "reindex", "/bin/sh -c '$RUN $APP/scripts/reindex'"],
    ["flock -n /run/x.lock /srv/shop/cron.php", "shop-cron", "/bin/sh -c 'flock -n /run/x.lock /srv/shop/cron.php'"],
    ["curl -s https://u:p@example.org/k", "curl-example.org", "/bin/sh -c 'curl -s https://u:p@example.org/k'"],
    ["rsync -a /etc/heartbeat nas:", "rsync", "/bin/sh -c 'rsync -a /etc/heartbeat nas:'"],
  ])("%s is named %s", (command, name, after) => {
    const line = inShort(wrap(`@daily ${command}`).text).replace(" --strict", "");
    expect(line).toBe(`@daily heartbeat exec ${name} --schedule @daily -- ${after}\n`);
  });

  test.each(["if [ $(date +\\%d) -le 7 ]; then job; fi", "[ -d /mnt/update ] && job"])("%s is wrapped", (command) => {
    expect(wrap(`@daily ${command}`).left).toEqual([]);
  });

  test("keeps its user column", () => {
    expect(inShort(wrap("0 3 * * *\tpostgres  /bin/dump", true).text)).toBe(
      "0 3 * * *\tpostgres  heartbeat exec dump --schedule '0 3 * * *' -- /bin/sh -c '/bin/dump'\n",
    );
  });

  test.each([
    ["cronie", "RANDOM_DELAY=45\n@daily a", "--schedule @daily --grace 60m --"],
    ["cronie", "CRON_TZ=Asia/Tokyo\n@daily a", "--schedule @daily --timezone Asia/Tokyo --"],
    ["cronie", "-@daily a", "-@daily heartbeat exec a --schedule @daily --"],
    ["busybox", "0 3 */2 * * a", "--schedule '0 3 2-31/2 * *' --"],
    ["busybox", "@daily a > $(date +%F).sql # it's", "-c 'a > $(date +%F).sql' # it's"],
    ["vixie", "@daily a | b", "--strict --"],
    ["vixie", "@daily [ -e x ] || a", "@daily --"],
    ["vixie", "@daily rm x || true; a", "@daily --"],
  ])("under %s, %j gets %s", (kind, text, part) => {
    expect(inShort(wrap(text, false, kind).text)).toContain(`${part}`);
  });

  test.each([
    ["@daily date '+%F'", /quote is not closed/],
    ["SHELL=/bin/tcsh\n@daily job", /does not quote as sh/],
    ["CRON_TZ=Asia/Tokyo\n@daily job", /CRON_TZ/],
    ["0\u00a03 * * * job", /only plain spaces/],
    ["@daily a & b", /in the background/],
    ["@daily pgrep a || a &", /restart a daemon/],
    ["@daily case $A in a) b;; esac", /too involved/],
    ["@fortnightly job", /its schedule/],
    ["@weekly [ $(date +\\%d) -le 7 ] && job", /would count as a failure/],
    ["@daily test -x /bin/certbot -a \\! -d /run/systemd/system && certbot renew", /would count as a failure/],
    [`@daily job ${"x".repeat(960)}`, /990 bytes/],
    ...[
      "[ $(pgrep -fc 'sync') -le 1 ] && sync",
      "/usr/bin/pgrep -u me --full sync || sync",
      "pkill -9 -f sync; sync",
      "ps ax | grep -v grep | grep -q sync || sync",
      "pidof -x sync.sh || sync.sh",
      "pgrep node || node server.js",
    ].map((command) => [`@daily ${command}`, /could change what it finds.*--no-overlap/]),
  ])("that cannot be wrapped safely is left, and named (%#)", (text, reason) => {
    const left = [{ line: text.split("\n").length, reason: expect.stringMatching(reason) }];
    expect(wrap(text)).toEqual({ text: `${text}\n`, wrapped: [], left });
  });

  test("of heartbeat's own is left, and its name is not given again", () => {
    const own = "* * * * * heartbeat run\n@daily nice heartbeat exec dump -- x\n@daily x && heartbeat beat y\n";
    expect(wrap(`${own}@daily dump\n`)).toMatchObject({
      text: expect.stringContaining(own),
      wrapped: [{ name: "dump-2" }],
    });
  });
});

test("--write installs the result, and the command that it names goes back", async () => {
  const home = scheduledHome();
  home.write(home.inHome("crontab"), "@daily /bin/backup\n");
  expect((await home.cli(["import", "crontab"])).stdout).toContain("exec backup");
  expect(home.changes()).toBe("");
  const { stdout } = await home.cli(["import", "crontab", "--write"]);
  expect(inShort(home.crontab())).toBe("@daily heartbeat exec backup --schedule @daily -- /bin/sh -c '/bin/backup'\n");
  expect(home.read(/run "crontab (\S+)"/.exec(stdout)[1])).toBe("@daily /bin/backup\n");
  expect((await home.cli(["import", "crontab", "--write"])).stdout).toBe("No job was left to wrap.\n");
});

test("it warns until a run watches the folder", async () => {
  const home = scratchHome("# empty");
  const stderr = async () => (await home.cli(["import", "crontab", "-"], { input: "@daily /bin/backup\n" })).stderr;
  expect(await stderr()).toContain("heartbeat install");
  await home.cli(["run"]);
  expect(await stderr()).not.toContain("heartbeat install");
});

test("a file in cron.d is rewritten in place, with its backup elsewhere", async () => {
  const home = scratchHome();
  const file = home.write("cron.d/db", "\ufeff@daily root /bin/dump\r\n", 0o644);
  const { ino } = statSync(file);
  await home.cli(["import", "crontab", file, "--write"]);
  expect(home.read(file)).toMatch(/^@daily root (\S+ )+exec dump .* -c '\/bin\/dump'\n$/);
  expect(statSync(file).ino).toBe(ino);
  expect([readdirSync(home.path("cron.d")), statSync(file).mode & 0o777]).toEqual([["db"], 0o644]);
});

test("two files in cron.d get two names, and a job that never starts becomes late", async () => {
  const home = scratchHome("# empty");
  for (const name of ["a", "b"]) {
    const file = home.write(`cron.d/${name}`, `0 10 * * * root /${name}/backup.sh\n`, 0o644);
    await home.cli(["import", "crontab", file, "--write"], minute(0));
  }
  for (const at of [0, 60, 90]) await home.cli(["run"], minute(at));
  const { stdout } = await home.cli(["status"], minute(90));
  for (const name of ["backup", "backup-2"])
    expect(stdout).toMatch(new RegExp(`${name} .*\\n +has never reported; a run was due at 10:00`));
});

test("a user column is noticed by its names", async () => {
  const { wrapped } = await scratchHome().json(["import", "crontab", "-"], { input: "@daily nobody /bin/dump\n" });
  expect(wrapped).toMatchObject([{ name: "dump", user: "nobody" }]);
});

test("an imported line runs its job after heartbeat has been removed", () => {
  const home = scratchHome("# empty");
  const copy = copyBuild(home.path("copy"));
  const { stdout } = spawnSync(copy, ["import", "crontab", "-"], { input: "@daily echo ran; exit 3\n", env: home.env });
  rmSync(home.path("copy"), { recursive: true });
  expect(runAsCron(`${stdout}`, home).ends).toEqual([{ status: 3, stdout: "ran\n", stderr: "" }]);
});

test.runIf(process.platform === "linux")("flock -n is a skip while its lock is held, and else no excuse", async () => {
  const home = scratchHome("# empty");
  const { crontab } = await home.json(["import", "crontab", "-"], { input: "@daily flock -n lock false\n" });
  const line = ["sh", "-c", crontab.slice("@daily ".length)];
  const run = ([program, ...args]) => spawnSync(program, args, { cwd: home.home, env: home.env }).status;
  expect([run(line), home.record("false")]).toMatchObject([1, { status: "failed", runs: 1 }]);
  expect([run(["flock", "lock", ...line]), home.record("false")]).toMatchObject([1, { runs: 1, skips: 1 }]);
});

test("a stray root does not make the other lines' programs users", async () => {
  const home = scheduledHome();
  const file = home.write(home.inHome("crontab"), "@daily /bin/backup --all\n@daily root /bin/dump\n");
  expect((await home.cli(["import", "crontab"])).stdout).toMatch(/^@daily (\S+ )+exec .* -c '\/bin\/backup --all'$/m);
  expect(await home.cli(["import", "crontab", file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('line 2 names the user root, but "/bin/backup" in line 1 is no user here'),
  });
});

test("doctor names a bad flag, a schedule that is not the line's, and a folder that no run watches", async () => {
  const home = scheduledHome("# empty");
  const lines = [
    "* * * * * heartbeat run",
    "0 0 * * * heartbeat exec fine --schedule @daily -- job --bogus",
    "0 3 * * * heartbeat exec a --max-age 26 --timout=5m -- job",
    "0 3 * * 1-5 heartbeat exec b --schedule '0 3 * * *' -- job",
    "0 3 * * * job && heartbeat beat c --dir /nowhere",
  ];
  home.write(home.inHome("crontab"), `${lines.join("\n")}\n`);
  const { findings } = await home.json(["doctor"]);
  expect(findings.filter(({ topic }) => topic === "jobs").map(({ text }) => text)).toEqual([
    expect.stringMatching(/^your crontab, line 3: --max-age must be a duration/),
    'your crontab, line 3: exec has no flag --timout. Did you mean "--timeout"?',
    'your crontab, line 4: --schedule is "0 3 * * *", but the line runs at "0 3 * * 1-5"',
    "your crontab, line 5: it reports to /nowhere, which no run watches",
  ]);
});
