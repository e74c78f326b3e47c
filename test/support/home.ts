import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** Which build the CLI tests run: the executable, or with TEST_BUILD=node the Node package. */
export const ON_NODE = process.env.TEST_BUILD === "node";
export const BUILDS = { executable: join(ROOT, "dist/heartbeat"), node: join(ROOT, "bin/heartbeat.cjs") };
export const BIN = ON_NODE ? BUILDS.node : BUILDS.executable;
/** The Node that runs the package. TEST_NODE names another than the one that runs the tests. */
const NODE = process.env.TEST_NODE ?? process.execPath;
/** The words that start it whatever PATH holds. */
export const LAUNCHER = ON_NODE ? [NODE, BIN] : [BIN];
/**
 * Where the CLI finds programs. Not the caller's PATH, which may lead to a real agent. `.ci/run` narrows it. The guards
 * hide the machine's systemctl, docker and podman.
 */
export const SYSTEM_PATH = `${join(ROOT, "test/support/guards")}:${process.env.TEST_SYSTEM_PATH ?? "/usr/bin:/bin"}`;

/** Copies the build under test into `folder`, and returns the path that starts it. */
export function copyBuild(folder: string) {
  for (const part of ON_NODE ? ["bin", "dist/node", "package.json"] : ["dist/heartbeat"])
    cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  return join(folder, relative(ROOT, BIN));
}

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "heartbeat-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/**
 * A scratch HOME in which to run the built CLI. The config, if given, is written where heartbeat looks for it, and
 * its folder is the base of `write`, `read` and `path`. `bin/` in the HOME comes first on PATH.
 */
export function scratchHome(config?: string) {
  const home = scratchFolder();
  const workspace = join(home, ".config/heartbeat");
  const dir = join(home, ".heartbeats");
  mkdirSync(join(home, "bin"));
  symlinkSync(NODE, join(home, "bin/node"));
  const env = { HOME: home, PATH: `${home}/bin:${SYSTEM_PATH}`, TZ: "UTC", XDG_RUNTIME_DIR: home };

  const path = (file) => (file.startsWith("/") ? file : join(workspace, file));
  const read = (file) => readFileSync(path(file), "utf8");
  const write = (file, content, mode = 0o600) => {
    mkdirSync(dirname(path(file)), { recursive: true, mode: 0o700 });
    writeFileSync(path(file), content, { mode });
    return path(file);
  };

  /** Starts the CLI. `at` sets its clock, and `build` picks one of `BUILDS`; `done` resolves to its exit code and output. */
  const start = (args: string[], { at, input = "", ...options }: Record<string, unknown> = {}) => {
    const [program, ...script] = options.build ? [BUILDS[options.build]] : LAUNCHER;
    const child = spawn(program, [...script, ...args], {
      cwd: options.cwd ?? home,
      env: { ...env, ...(at !== undefined && { HEARTBEAT_TEST_NOW: `${new Date(at).getTime()}` }), ...options.env },
    });
    onTestFinished(() => void child.kill());
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.on("error", () => {}).end(input);
    const done = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal, ...output })));
    return { child, done };
  };
  const cli = (args: string[], options = {}) => start(args, options).done;
  /** What a command prints with `--json`. */
  const json = async (args: string[], options = {}) => {
    const { stdout, stderr } = await cli([...args, "--json"], options);
    if (stdout === "") throw new Error(`heartbeat ${args.join(" ")} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  };
  const record = (name) => JSON.parse(read(join(dir, `${name}.json`)));

  if (config !== undefined) write("heartbeat.toml", config);
  return { home, workspace, dir, env, path, read, write, start, cli, json, record };
}
