import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const EXECUTABLE = process.env.BENCH_EXECUTABLE ?? inProject("dist/heartbeat");
const NODE_PACKAGE = inProject("bin/heartbeat.cjs");
export const GNU_TIME = "/usr/bin/time";

/** On a busy machine, BENCH_CPU=1 counts the CPU time of each command and its children in place of the wall time. */
export const BY_CPU = Boolean(process.env.BENCH_CPU);
const CPU_METER = ["bash", "--norc", "-c", '"$@" 3>&-; code=$?; times >&3; exit $code', "bash"];
let cpuTime = 0;

/** In milliseconds. */
export function timed(run) {
  const clock = () => (BY_CPU ? cpuTime : performance.now());
  const start = clock();
  run();
  return clock() - start;
}

/** A scratch HOME with this config. It goes when the benchmarks end. */
export function scratch(config = "") {
  const home = mkdtempSync(join(tmpdir(), "heartbeat-bench-"));
  process.setMaxListeners(0).on("exit", () => rmSync(home, { recursive: true, force: true }));
  const write = (name, text) => {
    mkdirSync(join(home, name, ".."), { recursive: true });
    writeFileSync(join(home, name), text, { mode: 0o600 });
    return join(home, name);
  };
  // Nothing is inherited: NODE_EXTRA_CA_CERTS alone can add 50 ms to every start of Node.
  const env = {
    HOME: home,
    PATH: `${home}/bin:/usr/bin:/bin:/usr/sbin`,
    HEARTBEAT_CONFIG: write("heartbeat.toml", config),
  };
  /** A function that runs the command once, and throws unless it exits as expected and without complaint. */
  const command =
    (program, args, { exit = 0, input, warns, env: more } = {}) =>
    () => {
      const [file, ...words] = [...(BY_CPU ? CPU_METER : []), program, ...args];
      const { status, stdout, stderr, error, output } = spawnSync(file, words, {
        env: { ...env, ...more },
        stdio: ["pipe", "pipe", "pipe", BY_CPU ? "pipe" : "ignore"],
        input,
        cwd: home,
        maxBuffer: Infinity,
      });
      if (error || (exit !== "any" && status !== exit) || (stderr.length > 0 && !warns))
        throw new Error(`${program} ${args[1] ?? ""}: ${error ?? `exit ${status}`} ${stderr}`);
      for (const [, minutes, seconds] of [...`${output[3]}`.matchAll(/(\d+)m([\d.]+)s/g)].slice(2))
        cpuTime += 60_000 * minutes + 1000 * seconds;
      return `${stdout}`;
    };
  const node = (args, options) => command(process.execPath, args, options);
  const heartbeat = (args, options) => command(EXECUTABLE, args, options);
  const nodePackage = (args) => node([NODE_PACKAGE, ...args]);
  /** One more run, with its peak resident memory. */
  const metered = (args, options) => {
    const stdout = command(GNU_TIME, ["-q", "-f", "%M", "-o", "peak", EXECUTABLE, ...args], options)();
    return { stdout, megabytes: Number(readFileSync(join(home, "peak"), "utf8")) / 1024 };
  };
  return { home, write, command, node, heartbeat, nodePackage, metered };
}

/** The median milliseconds of each command. They take turns, so that a busy moment falls on all alike. */
export function race(rounds, commands) {
  const times = Object.keys(commands).map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of Object.values(commands).entries()) times[index].push(timed(run));
  }
  return Object.fromEntries(Object.keys(commands).map((name, index) => [name, median(times[index])]));
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const rows = [["Work", "Measure", "Result", "Target", "Verdict"]];
const scalingRows = [["Work", "Against `node -e 0`", "Target", "Ten times the input", "Target", "Verdict"]];
let work = "";

/** Begins a piece of work, whose figures follow. */
export function heading(title, times = {}) {
  work = title;
  const each = Object.entries(times).map(([name, ms]) => `${name} ${ms.toFixed(ms < 100 ? 1 : 0)} ms`);
  console.log([title, each.join(", ")].filter(Boolean).join(": "));
}

/** A row of the table. With no unit, the value is a ratio. */
export function report(label, value, most, unit) {
  const [figure, suffix] = unit
    ? [value.toFixed(value < 10 ? 1 : 0), ` ${unit}`]
    : [value.toFixed(value < 0.1 ? 3 : 2), ""];
  const verdict = most === undefined ? ["", ""] : [`at most ${most}${suffix}`, value <= most ? "met" : "NOT MET"];
  rows.push([work, label, figure + suffix, ...verdict]);
  work = "";
}

/** A row of the second table: the usual input against a start of Node, and the large input against the usual. */
export function reportScaling(usual, most, growth, mostGrowth) {
  const verdict = usual <= (most ?? Infinity) && growth <= mostGrowth ? "met" : "NOT MET";
  const targets = [most, mostGrowth].map((limit) => (limit ? `at most ${limit}` : ""));
  scalingRows.push([work, usual.toFixed(2), targets[0], growth.toFixed(1), targets[1], verdict]);
}

/** In Markdown, for docs/performance.md. */
export function printTables() {
  for (const table of [rows, scalingRows]) if (table.length > 1) printTable(table);
}

function printTable([head, ...rows]) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  console.log();
  for (const row of [head, widths.map((width) => "-".repeat(width)), ...rows])
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}

export const repeat = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("\n");

export const fileChecks = (count) =>
  repeat(
    count,
    (index) => `[[checks]]\nname = "file-${index}"\ntype = "file-watch"\npath = "heartbeat.toml"\nevery = "1h"`,
  );
