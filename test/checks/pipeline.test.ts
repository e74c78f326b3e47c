import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { nagios } from "../../src/checks/nagios.ts";
import { watchPipelines, withoutReports } from "../../src/checks/pipeline.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { holds, parseCondition } from "../../src/schema/condition.ts";
import { probe } from "../support/probe.ts";

const SHELLS = [["/bin/sh"], ["/bin/bash", "--posix"], ["/bin/busybox", "sh"]].filter(([path]) => existsSync(path));

describe.each(SHELLS)("under %s", (shell, ...args) => {
  const run = (script) => spawnSync(shell, [...args, "-c", script], { encoding: "utf8", stdio: ["ignore"] });

  test.each([
    ["find /no/such | wc -l", 1],
    ["cat /no/such/file test | wc -l", 1],
    ["echo /etc/passwd | xargs grep none | wc -l", undefined],
    ["LC_ALL=C env grep none /etc/passwd | wc -l", undefined],
    ["nosuchprogram | wc -l", 127],
    ["grep x /no/such 2>/dev/null | wc -l", 2],
    ["echo a | (exit 3) | cat", 3],
    ['n="$(false | wc -l)"; echo $n', 1],
    ["{ false | cat; } 2>&1", 1],
    ["set -e; { false; echo on; } | cat", 1],
    ["for i in 1 2; do echo $i | cat; exit 4; done |\n wc -l", 4],
    ["f() { false | cat; }; f", 1],
    ["case a in a|b) false | cat;; (c) :;; esac", 1],
    ["if ! false | cat; then :; fi # it's | here", 1],
    ["cat <<'E' - /no/such | wc -l\na | 'b\nE\necho end", 1],
    ["exec 7>/dev/null; false | cat", 1],
    ["grep none /etc/passwd | wc -l", undefined],
    ["echo noise >&2; echo a | grep none | wc -l", undefined],
    ["yes | head -1", undefined],
    ["(exit 3); echo $? | cat", undefined],
    ["set -e; false || echo ${?} | cat", undefined],
    ["while :; do echo y; done | head -1", undefined],
    ["{ false || true; } | wc -l", undefined],
    ["false || echo 'a | b' \"c | d\" e\\|f $((1 | 2)) ${x:-g|h} | cat", undefined],
    ['set -- a b; echo "$@" 2>&1 | cat; echo $1', undefined],
  ])("in %j, the stage that failed exited %s, and the output is unchanged", (command, exitCode) => {
    const { script, failedStage } = watchPipelines(command);
    const [watched, plain] = [run(script), run(command)];
    expect(script).not.toBe(command);
    expect(failedStage(watched)?.exitCode).toBe(exitCode);
    expect([watched.stdout, watched.status]).toEqual([plain.stdout, plain.status]);
    expect(withoutReports(watched).stderr).not.toContain("heartbeat stage");
  });

  test.each(["{item}", "'{item}'", '"{item}"', '"$(printf %s {item})"'])("%s is one word", (place) => {
    const item = `a  b'c"; $(echo d) *`;
    const { keys } = checkOf(`for_each = [${JSON.stringify(item)}]`, `printf '<%s>' ${place}`);
    expect(run(keys.command).stdout).toBe(`<${item}>`);
  });
});

function checkOf(keys, command = "true", env = {}) {
  const name = keys.includes("for_each") ? "c-{item}" : "c";
  const text = `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = ${JSON.stringify(command)}\n${keys}`;
  return [...parseConfig("/h.toml", [{ path: "/h.toml", text }], env).checks.values()][0];
}

test("a variable gives a boolean, and any other text in it fails the check", () => {
  const withValue = (HAS_DB) => checkOf(`enabled = "\${HAS_DB}"`, "true", { HAS_DB });
  expect(withValue("false")).toMatchObject({ enabled: false, unusable: undefined });
  expect(withValue("true")).toMatchObject({ enabled: true, unusable: undefined });
  expect(withValue("maybe")).toMatchObject({ enabled: true, unusable: '"enabled" must be true or false' });
});

test('!= "" means not empty', () => {
  expect(["", "a"].map((value) => holds(parseCondition('!= ""'), value))).toEqual([false, true]);
});

test("a filter behind a plugin does not hide its verdict", async () => {
  expect(await probe(nagios, { command: "sh -c 'echo CRITICAL; exit 2' | head -1" })).toMatchObject({
    status: "failed",
    message: "sh failed in a pipeline with exit 2: CRITICAL",
  });
});
