import { existsSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { shell } from "../support/configs.ts";
import { scratchHome } from "../support/home.ts";
import { scheduledHome } from "../support/schedulers.ts";
import { eventually, receiver } from "../support/servers.ts";

async function failing(onFail, keys = "") {
  const hook = await receiver();
  const check = shell("web", "cat problem; exit 1", `on_fail = '''${onFail}'''\n${keys}`);
  const home = scratchHome(check + hook.toml());
  home.write("problem", "down");
  return { ...home, hook };
}

test("the command gets the failure in its environment, and never in its text", async () => {
  const { cli, read, write, path } = await failing(
    'printf "%s|%s|%s" "$HEARTBEAT_NAME" "$HEARTBEAT_ATTEMPT" "$HEARTBEAT_MESSAGE" > seen',
  );
  write("problem", "$(touch pasted) `touch pasted`");
  await cli(["check", "web"]);
  expect((await cli(["run", "--dry-run"])).stdout).toContain("Would run on_fail of web.");
  expect(existsSync(path("seen"))).toBe(false);
  expect(await cli(["run"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(read("seen")).toBe("web|1|exit 1: $(touch pasted) `touch pasted`");
  expect(existsSync(path("pasted"))).toBe(false);
});

test("the alert and every report show the attempt and the note, and none a secret", async () => {
  const { cli, json, hook } = await failing(
    "TOKEN=hunter2hunter2; echo refused $TOKEN >/dev/stderr; exit 3",
    'on_fail_limit = "1 in 1h"\nnote = "Try ${UNIT} first"',
  );
  await cli(["run"]);
  const [notice] = hook.notices();
  expect(notice).toMatchObject({
    note: "Try ${UNIT} first",
    action: { attempt: 1, max_attempts: 1, outcome: "exit 3: refused [redacted]", gave_up: true },
  });
  const reports = [["runs", "web"], ["explain", "web"], ["status"], ["status", "--format", "prometheus"]];
  const [runs, explain, status, metrics] = await Promise.all(reports.map(async (args) => (await cli(args)).stdout));
  expect(runs).toMatch(/on_fail .* attempt 1/);
  expect(explain).toContain("The limit is reached");
  expect(explain).toContain("Its last bad run saw:\n  stdout");
  expect(status).toMatch(/Acted on +web: 1 of 1 attempt/);
  expect(metrics).toContain('heartbeat_service_on_fail_attempts{service="web"} 1');
  const asJson = await Promise.all([json(["runs", "web"]), json(["explain", "web"]), json(["get", "web"])]);
  expect(asJson[0].runs[1]).toMatchObject({ trigger_source: "OnFail", action: { attempt: 1, ok: false } });
  expect(asJson[1].on_fail).toMatchObject({ attempts: 1, held: "limit" });
  expect(JSON.stringify([hook.bodies, runs, explain, status, asJson])).not.toContain("hunter2");
});

test("a daemon that it starts outlives the run, and may go on writing to its output", async () => {
  const { cli, read, path } = await failing("(while echo alive; do echo >> beats; sleep 0.1; done) & echo $! > pid");
  onTestFinished(() => void process.kill(Number(read("pid"))));
  await cli(["run"]);
  const { size } = statSync(path("beats"));
  await eventually(() => statSync(path("beats")).size > size + 3, { seconds: 10 });
});

test("one that hangs is ended at its timeout, after the alert has gone", async () => {
  const { json, hook } = await failing("trap '' TERM; sleep 60", 'on_fail_timeout = "3s"');
  expect((await json(["run"])).actions).toEqual([
    { name: "web", attempt: 1, ok: false, outcome: "timed out after 3 s" },
  ]);
  expect(hook.bodies.map(({ text }) => text)).toEqual([expect.stringContaining("still running")]);
});

test("simulate lists the attempts, and makes none", async () => {
  const { json, path } = await failing("touch ran");
  const { actions } = await json(["simulate", "--from", "2031-04-07 09:00", "--for", "1h", "--fail", "web@09:10+20m"]);
  expect(actions).toEqual([1, 2, 3].map((n) => ({ at: `2031-04-07T09:1${n - 1}:00Z`, name: "web", attempt: n })));
  expect(existsSync(path("ran"))).toBe(false);
});

test("validate refuses a limit that it cannot read, and says what is expected", async () => {
  const limits = ['"3"', '"3/h"', '"0 in 1h"', '"3 in 60"', '"3 in 0s"', "3"];
  const { json } = scratchHome(limits.map((limit, n) => shell(`c${n}`, "true", `on_fail_limit = ${limit}`)).join(""));
  const { errors } = await json(["validate"]);
  expect(errors).toEqual(limits.map(() => expect.stringMatching(/toml:\d+: .*"on_fail_limit" is .*, but must/)));
});

test("doctor knows a unit that would end the daemon, and a program that on_fail lacks", async () => {
  const { cli, json, write, inHome } = scheduledHome('[[services]]\nname = "worker"\non_fail = "start-worker --now"');
  const unit = inHome(".config/systemd/user/heartbeat-run.service");
  const findings = async () => JSON.stringify(await json(["doctor"]));
  await cli(["install", "--systemd"]);
  expect(await findings()).toContain("start-worker is not on the PATH");
  expect(await findings()).not.toContain("differs from what this heartbeat would install");
  const present = readFileSync(unit, "utf8");
  write(unit, present.replace(" --property=KillMode=process", ""));
  expect(await findings()).toContain("differs from what this heartbeat would install");
  await cli(["install", "--systemd"]);
  expect(readFileSync(unit, "utf8")).toBe(present);
});
