// Crontab lines made of real parts, each run bare and imported. LINES_TO_COMPARE asks for more under each shell.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { expect } from "vitest";
import { scratchHome } from "./home.ts";
import { dice } from "./seeded.ts";

/** It leaves its arguments, environment and input in a file, writes to both streams, and exits as its name says. */
const job = (code) => `#!/bin/sh
{ printf '[%s]' "$@"; echo; env | grep -Ev '^(_|SHLVL|OLDPWD)=' | sort; ulimit -Sn; cat; } >"$HOME/work/saw-$1"
echo "out $1"; echo "err $1" >&2
${code ? ': >"$HOME/work/failed"' : ""}
exit ${code}
`;

const ARGUMENTS = [
  "",
  "--full",
  "'two words'",
  `"it's"`,
  '"$GREETING"',
  "$GREETING",
  "~/x",
  "*.none",
  "a\\ b",
  "$?",
  "'a;b|c&'",
];
const MORE = [
  '"$(echo "a; b")"',
  "`echo c`",
  "${UNSET:-d}",
  "Grüße",
  "'a #b'",
  "$(date -u -d @0 +\\%Y)",
  "$(date -u -d @0 +%Y)",
];
const REDIRECTIONS = [
  "",
  "",
  "",
  " >log",
  " >>log 2>&1",
  " 2>errors",
  " >/dev/null",
  " >/dev/null 2>&1",
  " 2>&1",
  " </dev/null",
];
const GUARDS = [
  "",
  "",
  "",
  "cd sub && ",
  "cd sub; ",
  "[ -d sub ] && ",
  "test -e none || ",
  "LEVEL=3 ",
  "umask 077; ",
  "set -e; ",
  "flock -n lock ",
];
const ENDINGS = ["", "", "", "", " # note", " # don't", ";", " &", " &", "%first%second", " &>/dev/null", " &>both"];

function makeLine({ pick }) {
  let count = 0;
  const one = () =>
    `${pick(["good", "good", "bad", "$BIN/good"])} ${++count} ${pick([...ARGUMENTS, ...MORE])}${pick(REDIRECTIONS)}`;
  const body = pick([
    one,
    one,
    () => `${one()}; ${one()}`,
    () => `${one()}; good ping URL/$?`,
    () => `${one()} && ${one()}`,
    () => `${one()} || ${one()}`,
    () => `${one()} | tr a-z A-Z > piped`,
    () => `${one()} | cat | wc -l; ${one()}`,
    () => `(${one()}; ${one()}) >group 2>&1`,
    () => `{ ${one()}; ${one()}; } | cat`,
    () => `if [ -d . ]; then ${one()}; fi; echo $?`,
    () => `for n in 1 2; do ${one()}; done`,
    () => `${one()}; code=$?; echo done; exit $code`,
  ])();
  const guard = pick(GUARDS);
  return (/^(LEVEL|flock)/.test(guard) && /^([({]|if|for)/.test(body) ? "" : guard) + body + pick(ENDINGS);
}

/** The one difference that the manual states: how a shell starts its own errors in a line with a pipe. */
const withoutEval = (text) => text.replace(/eval: (line 0: )?/gi, "");

/** Returns how many lines it compared, and how many the import left. */
export async function compareLines(shell: "dash" | "bash" | "busybox", seed: number, count: number) {
  const home = scratchHome("# empty");
  const [work, bin] = [`${home.home}/work`, `${home.home}/bin`];
  home.write(`${bin}/good`, job(0), 0o755);
  home.write(`${bin}/bad`, job(3), 0o755);
  const isBusyBox = shell === "busybox";
  if (isBusyBox) for (const name of ["sh", "crontab"]) symlinkSync("/bin/busybox", `${bin}/${name}`);
  const SHELL = isBusyBox ? `${bin}/sh` : `/bin/${shell}`;
  const variables = { SHELL, BIN: bin, GREETING: "good morning", NODE_OPTIONS: "-r none", BUN_JSC_none: "1" };
  const env = { ...home.env, ...(isBusyBox ? { SHELL, BIN: bin } : variables) };

  /** As crontab(5) has it, or BusyBox's crond. The fourth stream stays open until a background job has ended. */
  function run(line) {
    rmSync(work, { recursive: true, force: true });
    mkdirSync(`${work}/sub`, { recursive: true });
    const [command, ...input] = isBusyBox
      ? line.split("#", 1)
      : line.split(/(?<!\\)%/).map((part) => part.replaceAll("\\%", "%"));
    home.write(`${home.home}/input`, input.join("\n"));
    const cron = ["-c", 'ulimit -Sn 1000; exec "$0" -c "$1" <"$HOME/input"', SHELL, command];
    const { status, stdout, stderr } = spawnSync("/bin/sh", cron, {
      cwd: work,
      env,
      encoding: "utf8",
      stdio: Array(4).fill("pipe"),
    });
    const names = readdirSync(work, { recursive: true }).filter((name) => name !== "sub");
    return {
      status,
      stdout,
      stderr: withoutEval(stderr),
      files: Object.fromEntries(names.map((name) => [name, withoutEval(readFileSync(`${work}/${name}`, "utf8"))])),
    };
  }

  const random = dice(seed);
  const lines = Array.from({ length: count }, () => makeLine(random));
  const head = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  await home.cli(["run"]);
  const input = [...head, ...lines.map((line) => `@daily ${line}`)].join("\n");
  const { crontab, wrapped, left } = await home.json(["import", "crontab", "-"], { input });
  expect(wrapped.length + left.length).toBe(count);
  for (const { line, name } of wrapped) {
    const written = lines[line - 1 - head.length];
    const bare = run(written);
    expect(run(crontab.split("\n")[line - 1].slice("@daily ".length)), written).toEqual(bare);
    expect(home.record(name).status, written).toBe(bare.status !== 0 || "failed" in bare.files ? "failed" : "ok");
  }
  return { compared: wrapped.length, left: left.length };
}

const BATCH = 30;

/** The seeds to run, each for one batch of lines. */
export const BATCHES = Array.from(
  { length: Math.ceil(Number(process.env.LINES_TO_COMPARE ?? BATCH) / BATCH) },
  (_, at) => [at + 1, BATCH],
);
