import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { suggestName, wrapCommand } from "../../src/setup/import/wrap-command.ts";
import { watchLine } from "../../src/system/job-line.ts";

test.each([
  "sh -c 'dump | gzip > f'",
  "flock -n /run/lock/db -c 'dump | gzip > f'",
  'nice /bin/bash -lc "dump; upload"',
  "su postgres -c 'dump | gzip > f'",
  "bash -ec 'dump | gzip > f'",
  "bash -o pipefail -c 'dump | gzip > f; upload'",
])("%s is left, since a failure of dump would look ok", (line) => {
  expect(() => wrapCommand(line, "/bin/sh")).toThrow("another shell");
});

test.each([
  "bash -lc 'cd /srv && dump'",
  "bash -c '. ./env; dump'",
  "bash -o pipefail -c 'dump | gzip > f'",
  "bash -c 'set -eo pipefail; dump | gzip > f; upload'",
  "sh -ec 'dump; upload'",
  "flock -n lock tar -c /srv",
])("%s is wrapped", (line) => {
  expect(wrapCommand(line, "/bin/sh").job).toContain("/bin/sh -c ");
});

test.each([
  ['out=$(ls /no/such 2>/dev/null) || echo "failed$out"', "failed\n", "ls"],
  ["out=`false`; echo $?", "1\n", "false"],
  ['out="$(echo a | grep b)"; echo $?', "1\n", undefined],
])("%s runs as before, and its failure is seen", (line, stdout, program) => {
  expect(wrapCommand(line, "/bin/sh").isStrict).toBe(program !== undefined);
  const { command, env, firstFailure } = watchLine(["/bin/sh", "-c", line]);
  const ran = spawnSync(command[0], command.slice(1), { env: { ...process.env, ...env }, encoding: "utf8" });
  expect(ran).toMatchObject({ status: 0, stdout });
  expect(firstFailure()?.program).toBe(program);
});

test.each(["flock -w 5 /tmp/db.lck ./dump", "for db in a b; do ./dump $db; done", "if ./dump; then upload; fi"])(
  "%s is named after its job",
  (line) => expect(suggestName(line.split("; ").map((command) => command.split(" ")))).toBe("dump"),
);
