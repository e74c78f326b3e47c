import { expect, test } from "vitest";
import { nagios } from "../../src/checks/nagios.ts";
import { probe } from "../support/probe.ts";

test.each([
  ["echo 'CRITICAL, it says'", "ok", "CRITICAL, it says"],
  ["echo 'LOAD WARNING | load=5'; exit 1", "degraded", "LOAD WARNING"],
  ["echo OK; exit 2", "failed", "OK"],
  ["echo 'UNKNOWN: bad flag'; exit 3", "failed", "exit 3: UNKNOWN: bad flag"],
  ["echo Traceback >&2; exit 1", "degraded", "exit 1: Traceback"],
  ["exit 2", "failed", "exit 2: the plugin printed nothing"],
  ["echo OK; kill -KILL $$", "failed", "killed by SIGKILL: OK"],
  ["./check_gone", "failed", expect.stringMatching(/^exit 127: .*check_gone/)],
])("`%s` is %s", async (command, status, message) => {
  expect(await probe(nagios, { command })).toMatchObject({ status, message });
});

test("performance data and further lines are details", async () => {
  expect(await probe(nagios, { command: "printf 'OK - up|time=0.5s\\nmore\\n'" })).toEqual({
    status: "ok",
    message: "OK - up",
    value: "OK - up",
    measure: { amount: 0.5, unit: "s" },
    details: { exit_code: 0, perfdata: [{ label: "time", value: 0.5, unit: "s" }], long_output: "more" },
  });
});

test("a plugin that hangs fails", async () => {
  const result = await probe(nagios, { command: "sleep 60" }, { timeout: 300 });
  expect(result).toEqual({ status: "failed", message: "timed out after 300 ms" });
});
