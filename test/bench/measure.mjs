import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../bin/heartbeat.cjs", import.meta.url));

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
  const env = { HOME: home, PATH: "/usr/bin:/bin:/usr/sbin", HEARTBEAT_CONFIG: write("heartbeat.toml", config) };
  /** A function that runs the command once, and throws unless it exits as expected and without complaint. */
  const command =
    (program, args, { exit = 0, input } = {}) =>
    () => {
      const { status, stdout, stderr, error } = spawnSync(program, args, {
        env,
        input,
        cwd: home,
        maxBuffer: Infinity,
      });
      if (error || status !== exit || stderr.length > 0)
        throw new Error(`${program} ${args[1] ?? ""}: ${error ?? `exit ${status}`} ${stderr}`);
      return `${stdout}`;
    };
  const node = (args, options) => command(process.execPath, args, options);
  const heartbeat = (args, options) => node([BIN, ...args], options);
  /** The peak resident memory of one more run. */
  const megabytes = (args) => {
    const meter = write(
      "meter.cjs",
      'const fs = require("fs"); process.on("exit", () => fs.writeFileSync("peak", fs.readFileSync("/proc/self/status")));',
    );
    rmSync(join(home, "peak"), { force: true });
    node(["--require", meter, BIN, ...args])();
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(join(home, "peak"), "utf8"))[1]) / 1024;
  };
  return { home, write, command, node, heartbeat, megabytes };
}

/** The median milliseconds of each command. They take turns, so that a busy moment falls on all alike. */
export function race(rounds, commands) {
  const times = Object.keys(commands).map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of Object.values(commands).entries()) {
      const start = performance.now();
      run();
      times[index].push(performance.now() - start);
    }
  }
  return Object.fromEntries(
    Object.keys(commands).map((name, index) => [name, times[index].sort((a, b) => a - b)[rounds >> 1]]),
  );
}

export function heading(title, times) {
  console.log(
    `\n${title}\n  ${Object.entries(times)
      .map(([name, ms]) => `${name} ${ms.toFixed(0)} ms`)
      .join(", ")}`,
  );
}

export function report(label, value, most, unit = "×") {
  const verdict = most === undefined ? "" : `at most ${most}${unit}: ${value <= most ? "met" : "NOT MET"}`;
  console.log(`  ${label.padEnd(34)}${`${value.toFixed(2)}${unit}`.padStart(10)}  ${verdict}`.trimEnd());
}

export const repeat = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("\n");

export const fileChecks = (count) =>
  repeat(
    count,
    (index) => `[[checks]]\nname = "file-${index}"\ntype = "file-watch"\npath = "heartbeat.toml"\nevery = "1h"`,
  );
