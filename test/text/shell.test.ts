import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { programsOf, quoteWord, splitCommands } from "../../src/text/shell.ts";

test("a quoted word is the same word to sh, and to us", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a é'\"\\$`%#;|&<>()*~=\n") });
  const words = fc.sample(word, { seed: 1, numRuns: 300 });
  const line = `printf '%s\\0' ${words.map(quoteWord).join(" ")}`;
  expect(execFileSync("/bin/sh", ["-c", line], { encoding: "utf8" }).split("\0").slice(0, -1)).toEqual(words);
  expect(splitCommands(line)[0].slice(2)).toEqual(words);
});

test.each([
  ["df -h / | tail -1 && ./notify.sh", ["df", "tail", "./notify.sh"]],
  ["LC_ALL=C restic check 2>&1 >/dev/null; echo done # a | b", ["restic"]],
  ["if pgrep -x db; then echo 1; else mail me; fi", ["pgrep", "mail"]],
  [`"/opt/my tools/probe" 'a|b' "c;d"`, ["/opt/my tools/probe"]],
  ["curl -s \\\n  localhost |\n  jq .up", ["curl", "jq"]],
  ["for f in a b; do stat $f; done", ["stat"]],
  ["probe ${MODE:-a|b}", ["probe"]],
  ["[[ -f a && b < c ]] && probe", ["[[", "probe"]],
  ['"never closed', []],
  ["$TOOL --check", []],
  ["cd /srv && ./probe", []],
  ["PATH=/opt/bin probe", []],
  ["up() { true; }; up", []],
  ["python3 <<EOF\nimport os\nEOF", ["python3"]],
  ['test "$(id -u; x)" = 0', []],
])("%j starts %j", (line, programs) => {
  expect(programsOf(line)).toEqual(programs);
});
