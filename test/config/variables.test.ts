import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/config/variables.ts";
import { scratchFolder } from "../support/home.ts";
import { forAll, oneOf } from "../support/seeded.ts";

function envFile(text) {
  const path = join(scratchFolder(), "secrets.env");
  writeFileSync(path, text);
  return path;
}

test("values come out as a shell reads them", () => {
  const letters = (...some) => fc.array(oneOf("a", "é", "=", "/", ...some)).map((all) => all.join(""));
  const text = letters(" ", "#", "'", '"', "\\", "$", "\n", "`");
  const value = fc.oneof(
    letters("#"),
    text.map((text) => `'${text.replaceAll("'", "'\\''")}'`),
    text.map((text) => `"${text.replace(/["\\$`]/g, "\\$&")}"`),
  );
  const holds = (lead, first, comment, second) => {
    const path = envFile(`# it's a note\n${lead}A=${first}${comment}\n\nB=${second}`);
    const printed = execFileSync("/bin/sh", ["-c", '. "$0"; printf "%s\\0%s" "$A" "$B"', path], { encoding: "utf8" });
    const [A, B] = printed.split("\0");
    expect(readEnvFile(path)).toEqual({ variables: { A, B }, problems: [] });
  };
  forAll([oneOf("", "  ", "export "), value, oneOf("", " ", " # don't"), value], holds, 150);
});

test.each([
  ['B="hush', "the value of B starts with a quote, and must end with it"],
  ["B='hush' hush", "the value of B starts with a quote, and must end with it"],
  ["B=“hush”", 'B has curly quotes; write plain ones (")'],
  ["B: hush", "expected NAME=value"],
])("%s is named by its line, is not quoted, and spoils no other", (line, fault) => {
  const path = envFile(`A='1\n2'\n${line}\nC="3"\n`);
  expect(readEnvFile(path)).toEqual({
    variables: { A: "1\n2", C: "3" },
    problems: [{ at: { path, line: 3 }, text: fault }],
  });
});

const ENV = { HOME: '/home/a"b', PATH: "/usr/bin:/bin" };

test.each([
  "$HOME/bin:$PATH",
  `"\${HOME}/bin:$PATH"`,
  "~/bin:~/sbin",
  '/opt/bin:"$PATH"',
  '$HOME/bin:"$PATH":"$HOME/x"',
  "$BASE/x",
  `x\${BASE}y`,
  "'$HOME'",
  '"\\$HOME"',
])("%s is filled in as a shell does it", (value) => {
  const path = envFile(`BASE='/opt/$PATH'\nA=${value}\n`);
  const A = execFileSync("/bin/sh", ["-c", '. "$0"; printf %s "$A"', path], { encoding: "utf8", env: ENV });
  expect(readEnvFile(path, ENV)).toMatchObject({ variables: { A }, problems: [] });
});

test.each(["pa$$word", "my$HOME", "$2b$10$abc/d", "$ecret", "$ECRET1", `a\${b}c`, "x$(y)", "end$"])(
  "the password %s survives",
  (A) => {
    for (const value of [A, `"${A}"`])
      expect(readEnvFile(envFile(`A=${value}`), ENV)).toEqual({ variables: { A }, problems: [] });
  },
);

test.each([
  ["$TOOLS/bin", "A uses the variable TOOLS, which is not set"],
  [`"\${TOOLS}"`, "A uses the variable TOOLS, which is not set"],
  ["$(cat token)", "only a shell"],
  [`\${TOOLS:-x}`, "only a shell"],
])("%s is an error", (value, text) => {
  expect(readEnvFile(envFile(`A=${value}`), ENV)).toMatchObject({
    problems: [{ text: expect.stringContaining(text) }],
  });
});
