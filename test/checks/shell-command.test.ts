import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellCommand } from "../../src/checks/shell-command.ts";
import { SYSTEM_PATH, scratchFolder } from "../support/home.ts";
import { hasEnded } from "../support/pids.ts";
import { probe } from "../support/probe.ts";
import { eventually } from "../support/servers.ts";

const run = (command, keys = {}, context = {}) => probe(shellCommand, { command, ...keys }, context);

test("the value is trimmed stdout, and stderr is a detail", async () => {
  expect(await run("printf '  a\\nb \\n'; echo careful >&2")).toEqual({
    status: "ok",
    message: "a b",
    value: "a\nb",
    details: { exit_code: 0, stderr: "careful" },
  });
});

test.each([
  ["echo ' 89%'", "< 90", "ok"],
  ["echo 90", "< 90", "failed"],
  ["echo 90", "<= 90%", "ok"],
  ["echo -1.5", "> -2", "ok"],
  ["echo 9", ">= 10", "failed"],
  ["echo active", "== active", "ok"],
  ["echo inactive", "== active", "failed"],
  ["echo down", "!= down", "failed"],
  ["echo all is well", "contains:is well", "ok"],
  ["echo an ERROR", "not-contains:ERROR", "failed"],
  ["echo v1.22", "matches:^v1\\.\\d+$", "ok"],
  ["echo v2.0", "matches:^v1", "failed"],
  ["echo 0; exit 1", "== 0", "ok"],
  ["echo inactive; exit 3", "== inactive", "ok"],
  ["exit 1", "not-contains:ERROR", "ok"],
  ["echo 5; exit 141", "< 90", "ok"],
  ['echo \'{"status":"error"}\'', "contains:status", "ok"],
])("`%s` with the condition %s is %s", async (command, condition, status) => {
  expect((await run(command, { condition })).status).toBe(status);
});

test.each([
  ["echo 93%", "< 90", "got 93%; expected < 90"],
  ["true | tail -1", "< 90", "got nothing, which is not a number; expected < 90"],
  ["false | wc -l", "< 90", "false failed in a pipeline with exit 1"],
  [
    "find /no/such | wc -l",
    "< 5",
    expect.stringMatching(/^find failed in a pipeline with exit 1; stderr: find: [^<]*$/),
  ],
  ["echo 12 MB", "< 90", 'got "12 MB", which is not a number; expected < 90'],
  ["echo no such mount >&2 | cat", "< 90", "got nothing, which is not a number; expected < 90; stderr: no such mount"],
  ["echo broken >&2; exit 2", "not-contains:x", "exit 2: broken"],
  ["echo 5; exit 126", "< 90", "exit 126: 5"],
  ["echo 5; no-such-program", "< 90", expect.stringMatching(/^exit 127: .*no-such-program.*not found/)],
  ["echo 5; kill -KILL $$", "< 90", "killed by SIGKILL: 5"],
  ["sh -c 'echo 5; kill -KILL $$'; exit $?", "< 90", expect.stringMatching(/^exit 137/)],
  ["echo 1; echo 2; echo 3; echo 4; exit 1", undefined, "exit 1: 2 3 4"],
  ['echo \'{"status":"error","error":"no quota"}\'', undefined, "it reports an error: no quota"],
])("`%s` with the condition %s fails and says why", async (command, condition, message) => {
  expect(await run(command, { condition })).toMatchObject({ status: "failed", message });
});

test.each(["true", 'echo \'{"status":"ok"}\'', "echo '[\"error\"]'", "echo status error"])(
  "with no condition, `%s` is ok",
  async (command) => expect((await run(command)).status).toBe("ok"),
);

test("{value} is filled once, literally", async () => {
  const result = await run("echo '$& {value} $1'", { condition: "== fine", message: "saw {value}!" });
  expect(result.message).toBe("saw $& {value} $1!");
});

test("a message of the user's does not hide that the command is broken", async () => {
  const result = await run("exit 127", { condition: "< 90", message: "Disk is {value} full" });
  expect(result.message).toBe("Disk is  full (exit 127)");
});

test("terminal escapes and invalid UTF-8 become plain text", async () => {
  expect((await run("printf '\\033[31mred\\033[0m \\377'")).message).toBe("red \ufffd");
});

test("it runs in the workspace, with the given environment alone and nothing on stdin", async () => {
  const workspace = scratchFolder();
  const env = { PATH: SYSTEM_PATH, WORD: "given" };
  const { value } = await run('cat; cat /dev/stdin; echo "$(pwd) $WORD $VITEST"', {}, { workspace, env });
  expect(value).toBe(`${workspace} given`);
  expect((await run("cat /dev/stdin")).status).toBe("ok");
});

test("a workspace that is gone is named", async () => {
  const workspace = join(scratchFolder(), "gone");
  expect((await run("true", {}, { workspace })).message).toBe(`the folder ${workspace} does not exist`);
});

test.each([
  ["a pipeline", "sh -c 'echo $$ >pid; exec sleep 60' | cat"],
  ["a command that ignores SIGTERM", "trap '' TERM; sleep 60 & echo $! >pid; wait"],
])("a timeout leaves nothing of %s", async (_, command) => {
  const workspace = scratchFolder();
  const result = await run(command, { condition: "not-contains:x" }, { workspace, timeout: 1000 });
  expect(result).toEqual({ status: "failed", message: "timed out after 1 s" });
  await eventually(() => hasEnded(readFileSync(join(workspace, "pid"), "utf8")), { seconds: 10 });
});

test("a child left in the background is neither waited for nor ended", async () => {
  const { status, value } = await run("sleep 60 & echo $!");
  expect(status).toBe("ok");
  expect(hasEnded(value)).toBe(false);
  process.kill(Number(value));
});

test("a gigabyte on stdout is refused by name, and its writer is ended", async () => {
  const workspace = scratchFolder();
  const result = await run("echo $$ >pid; head -c 1000000000 /dev/zero; sleep 60", {}, { workspace });
  expect(result).toEqual({ status: "failed", message: "the output is over the limit of 1 MB for a command's value" });
  await eventually(() => hasEnded(readFileSync(join(workspace, "pid"), "utf8")), { seconds: 10 });
});

test("of a flood on stderr the end is kept", async () => {
  const { message, details } = await run("{ yes | head -c 50000000; echo the cause; } >&2; exit 1");
  expect(message).toBe("exit 1: y y the cause");
  expect(details.stderr.length).toBeLessThanOrEqual(64 * 1024);
});

test("a pattern that runs away is stopped", async () => {
  const result = await run(`echo ${"a".repeat(60)}!`, { condition: "matches:^(a+)+$" });
  expect(result).toMatchObject({ status: "failed", message: expect.stringContaining("was stopped after 1 s") });
});
