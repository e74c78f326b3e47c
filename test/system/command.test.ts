import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram, runProgram, runShell } from "../../src/system/command.ts";
import { BIN, SYSTEM_PATH, scratchFolder, scratchHome } from "../support/home.ts";

const options = (more = {}) => ({
  cwd: "/",
  env: { PATH: SYSTEM_PATH },
  signal: new AbortController().signal,
  ...more,
});

test("arguments and input arrive as they are", async () => {
  expect((await runProgram("printf", ["%s|", "a b", "$HOME", "*"], options())).stdout).toBe("a b|$HOME|*|");
  const input = "é\n".repeat(200_000);
  expect((await runProgram("cat", [], options({ input }))).stdout).toBe(input);
});

test("a program that never reads its input still gives its exit code", async () => {
  expect((await runShell("exit 4", options({ input: "x".repeat(5_000_000) }))).exitCode).toBe(4);
});

test("a command may open /dev/stdout and /dev/stderr, and holds no other pipe", async () => {
  const script =
    "set -e; echo out >/dev/stdout; echo err >/dev/stderr; for fd in 3 4 5 6 7 8 9; do ! test -p /dev/fd/$fd || exit 9; done";
  const home = scratchHome(
    `[[checks]]\nname = "c"\ntype = "shell-command"\ncommand = "${script}"\ncondition = "== out"`,
  );
  expect((await home.cli(["run", "--strict"])).stdout).toBe("");
  expect(await runShell(script, options())).toMatchObject({ exitCode: 0, stdout: "out\n", stderr: "err\n" });
});

test("what a command left in the background never writes into the output of a later one", async () => {
  await runShell("echo first", options());
  await runShell("(trap '' PIPE; sleep 0.6; echo late; echo late >&2) & echo second", options());
  expect(await runShell("sleep 1; echo third", options())).toMatchObject({ stdout: "third\n", stderr: "" });
});

test("no output is lost when many commands end at once", async () => {
  const all = await Promise.all(Array.from({ length: 30 }, () => runShell("head -c 300000 /dev/zero", options())));
  expect(new Set(all.map(({ stdout }) => stdout.length))).toEqual(new Set([300_000]));
});

test("a program that cannot start is named without its arguments", async () => {
  await expect(runProgram("no-such-program", ["secret"], options())).rejects.toThrow(
    /^cannot start no-such-program \(ENOENT\)$/,
  );
  await expect(runProgram("echo", ["secret\0"], options())).rejects.toThrow(/^cannot start echo \([^)]*\)$/);
  await expect(runProgram("echo", ["secret".repeat(1e6)], options())).rejects.toThrow(/^cannot start echo \(E2BIG\)$/);
});

test("nothing starts once the deadline is over", async () => {
  await expect(runShell("true", options({ signal: AbortSignal.abort() }))).rejects.toThrow("aborted");
});

test("findProgram finds only executable files", () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "tool"), "", { mode: 0o700 });
  writeFileSync(join(cwd, "text"), "", { mode: 0o600 });
  const where = { cwd, env: { PATH: `${cwd}/gone:${cwd}` } };
  expect(["tool", "./tool", "text", "."].map((name) => findProgram(name, where))).toEqual([
    join(cwd, "tool"),
    join(cwd, "tool"),
    undefined,
    undefined,
  ]);
});

test("with too few file descriptors, a command says that it cannot start, and the run goes on", () => {
  const items = JSON.stringify([...Array(16).keys()]);
  const { env } = scratchHome(
    `[[checks]]\nname = "c{item}"\nfor_each = ${items}\ntype = "shell-command"\ncommand = "sleep 2"`,
  );
  const limited = ["-c", 'ulimit -n 40; exec "$@"', "sh", BIN, "run"];
  const { status, stdout, stderr } = spawnSync("/bin/sh", limited, { env, encoding: "utf8" });
  expect(stdout).toContain("cannot start /bin/sh (too many open files; see ulimit -n)");
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});
