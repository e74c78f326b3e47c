import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { describe, expect, test } from "vitest";
import { answerPing } from "../../src/servers/ping.ts";
import { MOST_REPORTS } from "../../src/store/inbox.ts";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { eventually, freePort, receiver, serve } from "../support/servers.ts";

const KEY = "0123456789abcdef";
const GROUP = `[settings]\nreport_group = ${process.getgid()}\n`;

function monitor(config = GROUP) {
  const home = scratchHome(config);
  const inbox = `${home.dir}/.inbox`;
  mkdirSync(home.dir, { recursive: true, mode: 0o700 });
  // As an earlier run would have left it.
  home.write(`${home.dir}/heartbeat.json`, JSON.stringify({ last_run: new Date().toISOString(), status: "ok" }));
  const ping = async (address, body = "", method = "POST") => {
    const [path, query = ""] = address.split("?");
    return answerPing({ method, path, query, body }, KEY, home.dir).status;
  };
  return { ...home, inbox, ping, send: (path, body?) => ping(`/${KEY}/${path}`, body) };
}

describe("the inbox", () => {
  test("is opened to the group, hides the records, and is closed when the key goes", async () => {
    const { cli, json, dir, inbox, write } = monitor();
    const modeOf = (path) => statSync(path).mode & 0o7777;
    await cli(["beat", "earlier"]);
    const finding = async () => (await json(["doctor"])).findings.find(({ topic }) => topic === "inbox");
    await cli(["run"]);
    expect([inbox, dir, `${dir}/earlier.json`, `${dir}/heartbeat.json`].map(modeOf)).toEqual([
      0o1730, 0o710, 0o600, 0o600,
    ]);
    // A scratch HOME is private.
    expect(await finding()).toMatchObject({ level: "problem", text: expect.stringContaining("cannot pass through") });
    await cli(["run", "--config", write("other.toml", "# none")]);
    expect(modeOf(inbox)).toBe(0o1730);
    write("heartbeat.toml", "# none");
    await cli(["run"]);
    expect(modeOf(inbox)).toBe(0o700);
  });

  test("gives its reports in order, and each once though a run died before it removed one", async () => {
    const hook = await receiver();
    const { cli, send, record, inbox } = monitor(GROUP + hook.toml());
    for (const path of ["job/3", "job", "job/start", "job/fail"]) await send(path, `first\nsaid at ${path}`);
    const last = `${inbox}/${readdirSync(inbox).sort().at(-1)}`;
    const text = readFileSync(last);
    await cli(["run", "--dry-run"]);
    expect(existsSync(last)).toBe(true);
    await cli(["run"]);
    writeFileSync(last, text, { mode: 0o644 });
    await cli(["run"]);
    expect(record("job")).toMatchObject({ runs: 3, status: "failed", detail: "first said at job/fail" });
    expect(hook.take().sort()).toEqual(["failing job", "missed job"]);
    expect(readdirSync(inbox)).toEqual([]);
  });

  test("refuses and removes what is no report, and goes on", async () => {
    const { cli, send, record, inbox, write, read } = monitor();
    await send("job");
    const event = (more) =>
      JSON.stringify({ type: "end", name: "x", at: Date.now(), runner: "", status: "ok", detail: "", ...more });
    symlinkSync(write("target", event()), `${inbox}/link`);
    linkSync(write("linked", event()), `${inbox}/hard`);
    execFileSync("mkfifo", [`${inbox}/fifo`]);
    mkdirSync(`${inbox}/folder`);
    writeFileSync(Buffer.concat([Buffer.from(`${inbox}/`), Buffer.from([0xff])]), "");
    const bad = [event({ detail: "x".repeat(70_000) }), event({ name: "../x" }), event({ name: "heartbeat" }), "{"];
    for (const [index, text] of bad.entries()) write(`${inbox}/bad-${index}`, text);

    const { code, stderr } = await cli(["run"]);
    for (const why of ["is a link", "not a regular file", "over 64 kB", "not a report"]) expect(stderr).toContain(why);
    expect([code, record("job").runs, record("heartbeat").status]).toEqual([0, 1, "ok"]);
    expect(readdirSync(inbox)).toEqual([]);
    expect(read("target")).toContain('"name":"x"');
    expect(() => record("x")).toThrow();
  });

  test("tells once of a folder with files in it, and says where it is", async () => {
    const { cli, inbox } = monitor();
    await cli(["run"]);
    mkdirSync(`${inbox}/folder/kept`, { recursive: true });
    const left = /remove (\S+)/.exec((await cli(["run"])).stderr)[1];
    expect(readdirSync(left)).toEqual(["kept"]);
    expect(await cli(["run"])).toMatchObject({ code: 0, stderr: "" });
  });

  test("keeps a report off a check, and redacts the config's secrets", async () => {
    const { cli, send, record } = monitor(GROUP + shell("web", "exit 1"));
    await send("web", "the word is hunter2-hunter2");
    await cli(["run"], { env: { API_TOKEN: "hunter2-hunter2" } });
    expect(record("web")).toMatchObject({ kind: "check", status: "failed" });
    expect(record("web (job)")).toMatchObject({ status: "degraded", output: "the word is [redacted]" });
  });

  test("answers 429 when it is full, and the next run tells of it and makes room", async () => {
    const hook = await receiver();
    const { cli, send, inbox } = monitor(GROUP + hook.toml());
    await cli(["run"]);
    writeFileSync(`${inbox}/.tally-${process.getuid()}`, ".".repeat(MOST_REPORTS - 1));
    expect([await send("job"), await send("job")]).toEqual([200, 429]);
    await cli(["run"]);
    expect(hook.notices()).toMatchObject([{ name: "heartbeat", message: expect.stringContaining("inbox was full") }]);
    expect(await send("job")).toBe(200);
  });
});

describe("receive", () => {
  test("stores nothing of a bad request", async () => {
    const { ping, send, inbox } = monitor();
    for (const path of ["", "/", "/wrong/job", `/${KEY}0/job`]) expect(await ping(path), path).toBe(404);
    for (const path of ["", "..", "_x", "heartbeat", "a/b", "job/256", "job/start/x", "job?rid=1"])
      expect(await send(path), path).toBe(400);
    expect(await ping(`/${KEY}/job`, "", "DELETE")).toBe(405);
    expect(existsSync(inbox)).toBe(false);
  });

  test("refuses a folder that no run has used, and needs no report_group in one of its own", async () => {
    const { cli, dir, record } = scratchHome("# none");
    const request = { HEARTBEAT_PING_KEY: KEY, REQUEST_METHOD: "GET", PATH_INFO: `/${KEY}/job` };
    const receive = () => cli(["receive"], { env: { ...request, HEARTBEAT_DIR: dir } });
    expect(await receive()).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Status: 500/),
      stderr: expect.stringContaining("check HEARTBEAT_DIR"),
    });
    expect(existsSync(dir)).toBe(false);
    await cli(["run"]);
    expect((await receive()).stdout).toMatch(/^Status: 200/);
    await cli(["run"]);
    expect(record("job").runs).toBe(1);
  });

  test("speaks CGI, keeps the end of a body, and serves nothing with a short key", async () => {
    const { cli, dir, record } = monitor();
    const input = `${"line\n".repeat(19_000)}disk full, ${KEY}`;
    const request = (key, method) => {
      const env = { HEARTBEAT_DIR: dir, HEARTBEAT_PING_KEY: key, REQUEST_METHOD: method, PATH_INFO: `/${key}/job/2` };
      return cli(["receive"], { input: `${input} and more`, env: { ...env, CONTENT_LENGTH: `${input.length}` } });
    };
    expect(await request("short", "POST")).toMatchObject({ code: 2, stdout: expect.stringMatching(/^Status: 500/) });
    expect((await request(KEY, "HEAD")).stdout).toMatch(/^Status: 200 OK\r\n.*\r\n\r\n$/s);
    expect((await request(KEY, "POST")).stdout).toMatch(/^Status: 200 OK\r\n.*\r\n\r\nOK$/s);
    await cli(["run"]);
    expect(record("job")).toMatchObject({ runs: 2, exit_code: 2, detail: "exit 2: line line disk full, [redacted]" });
  });

  test("counts a skip as neither a run nor a success", async () => {
    const { cli, send, record } = monitor();
    for (const path of ["job/fail", "job/start", "job/log?status=skipped"]) await send(path);
    await cli(["run"]);
    expect(record("job")).toMatchObject({ status: "failed", runs: 1, skips: 1 });
  });

  test("counts an end that was sent again once, and a different end with its rid too", async () => {
    const { cli, send, record } = monitor();
    const rid = randomUUID();
    for (const path of ["resent/1", "resent/1", "changed", "changed/1"]) await send(`${path}?rid=${rid}`, "words");
    await cli(["run"]);
    expect([record("resent").runs, record("changed").runs]).toEqual([1, 2]);
  });

  test("pairs a start with its end by rid, and a log changes no status", async () => {
    const { cli, send, record } = monitor();
    const [one, two] = [randomUUID(), randomUUID()];
    for (const path of [`start?rid=${one}`, `start?rid=${two}`, `fail?rid=${two}`, "log"])
      await send(`job/${path}`, "hi");
    await cli(["run"]);
    expect(record("job")).toMatchObject({ status: "failed", runs: 1, running: [{ owner: `loose:${one}` }] });
  });
});

test("a ping's status and msg are read, and an unknown status is refused", async () => {
  const { cli, send, record } = monitor();
  const paths = [
    "a?status=failed",
    "b?status=up&msg=OK&status=down&msg=no+route",
    "c?status=up&msg=OK&ping=",
    "d/fail?status=up",
  ];
  for (const path of paths) expect(await send(path)).toBe(200);
  for (const path of ["e?status=odd", "e/start?status=down", "e?schedule=soon", "e?timezone=Mars", "e?max_age=x"])
    expect(await send(path)).toBe(400);
  await cli(["run"]);
  expect([..."abcd"].map((name) => record(name).status)).toEqual(["failed", "failed", "ok", "failed"]);
  expect(record("b").detail).toBe("no route");
});

describe("--report-to", () => {
  test("sends the schedule with its zone and grace", async () => {
    const server = await serve((_, response) => response.end("OK"));
    const { cli, ping, record } = monitor();
    const flags = ["--schedule", "0 3 * * *", "--timezone", "Asia/Tokyo", "--grace", "1h"];
    await cli(["exec", "far", "--report-to", `${server.url}/${KEY}`, ...flags, "--", "true"]);
    for (const { url, body } of server.requests) await ping(url, body);
    await cli(["run"]);
    expect(record("far")).toMatchObject({ schedule: "0 3 * * *", timezone: "Asia/Tokyo", grace_seconds: 3600 });
    expect(record("far").next_expected).toMatch(/T18:00:00Z$/);
  });

  test("sends a start and an end with one rid, retries, and records nothing here", async () => {
    const server = await serve((_, response) => response.writeHead(server.requests.length === 2 ? 503 : 200).end("OK"));
    const { cli, dir } = scratchHome();
    const env = { HEARTBEAT_REPORT_TO: `${server.url}/ping/${KEY}` };
    const { code, stderr } = await cli(["exec", "job", "--", "sh", "-c", "echo $HEARTBEAT_REPORT_TO; exit 3"], { env });
    await cli(["beat", "job", "--status", "degraded", "--detail", "slow"], { env });
    const rid = server.requests[0].url.split("rid=")[1];
    const end = [`/3?rid=${rid}&detail=last-line`, expect.stringContaining(`${server.url}/ping/[redacted]\nexit 3`)];
    expect(server.requests.map(({ url, body }) => [url.replace(`/ping/${KEY}/job`, ""), body])).toEqual([
      [`/start?rid=${rid}`, ""],
      end,
      end,
      ["?status=degraded&detail=last-line", "slow"],
    ]);
    expect([code, stderr, existsSync(dir)]).toEqual([3, "", false]);
  });

  test("gives the other host the detail that this one would have recorded", async () => {
    const server = await serve((_, response) => response.end("OK"));
    const { cli, ping, record } = monitor();
    const to = ["--report-to", `${server.url}/${KEY}`];
    await cli(["exec", "slow", ...to, "--timeout", "1s", "--", "sh", "-c", "seq 3000; sleep 30"]);
    await cli(["beat", "plain", ...to, "--exit-code", "3"]);
    for (const { url, body } of server.requests) await ping(url, body);
    await cli(["run"]);
    expect(record("slow").detail).toMatch(/^timed out after .*: 2998 2999 3000$/);
    expect(record("slow").output).toMatch(/\n3000$/);
    expect(record("plain").detail).toBe("exit 3");
  });

  test("hurries the end only for a server that has not taken the start", async () => {
    const { cli } = scratchHome();
    const hung = await serve(() => {});
    const slow = await serve(({ url }, response) => setTimeout(() => response.end("OK"), /start/.test(url) ? 0 : 1500));
    const exec = async ({ url }) => (await cli(["exec", "job", "--report-to", `${url}/${KEY}`, "--", "true"])).stderr;
    expect(await Promise.all([exec(hung), exec(slow)])).toEqual([expect.stringContaining("no answer within 1 s"), ""]);
    expect(hung.requests).toHaveLength(2);
  });

  test("a server that is gone or never answers does not stop the job", async () => {
    const { cli } = scratchHome();
    const urls = [(await serve(() => {})).url, `http://127.0.0.1:${await freePort()}`].map((url) => `${url}/${KEY}`);
    for (const url of urls) {
      const { code, stdout, stderr } = await cli(["exec", "job", "--report-to", url, "--", "echo", "ran"]);
      expect([code, stdout]).toEqual([0, "ran\n"]);
      expect(stderr).toContain('warning: cannot report "job" to 127.0.0.1');
      expect(stderr).not.toContain(KEY);
    }
    expect((await cli(["beat", "job", "--report-to", urls[1]])).code).toBe(1);
  });
});

describe("flags", () => {
  test("--no-overlap skips while a copy runs, also one whose exec was killed, and a skip is no run", async () => {
    const { cli, start, record, path } = scratchHome("");
    const exec = (script) => ["exec", "job", "--no-overlap", "--", "sh", "-c", script];
    const first = start(exec(`touch ${path("began")}; while [ -e ${path("began")} ]; do sleep 0.1; done`));
    await eventually(() => existsSync(path("began")));
    const skipped = { code: 0, stdout: "", stderr: expect.stringContaining("skipped") };
    expect(await cli(exec("echo ran"))).toMatchObject(skipped);
    first.child.kill("SIGKILL");
    await first.done;
    expect(await cli(exec("echo ran"))).toMatchObject(skipped);
    expect(record("job")).toMatchObject({ skips: 2, last_run: "", last_success: "" });
    execFileSync("rm", [path("began")]);
    await eventually(async () => (await cli(exec("echo ran"))).stdout === "ran\n");
  });

  test("--quiet prints all the output of a failure, and none of a success", async () => {
    const { cli, record } = scratchHome("");
    await cli(["run"]);
    const quietly = (code) =>
      cli(["exec", "job", "--quiet", "--", "sh", "-c", `seq 30000; echo err >&2; exit ${code}`]);
    expect(await quietly(0)).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(record("job").output).toContain("30000");
    const { code, stdout, stderr } = await quietly(4);
    expect([code, stdout.split("\n").length, stderr]).toEqual([4, 30_001, "err\n"]);
  });

  test("beat --start runs until a beat ends it, though its process is gone", async () => {
    const { cli, json, record } = scratchHome("");
    await cli(["beat", "job", "--start"], { at: "2031-04-07T09:00Z" });
    const { services } = await json(["status"], { at: "2031-04-07T09:01Z" });
    expect(services).toMatchObject([{ classification: "ok", reason: "running since 09:00" }]);
    await cli(["beat", "job", "--exit-code", "3"], { at: "2031-04-07T09:02Z" });
    expect(record("job")).toMatchObject({ status: "failed", detail: "exit 3", exit_code: 3 });
    expect(record("job").running).toBeUndefined();
    expect((await cli(["beat", "job", "--start", "--exit-code", "0"])).code).toBe(2);
  });
});
