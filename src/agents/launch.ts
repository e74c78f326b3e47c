/** Starts an agent's program. A sandboxed one sees the network, and the host read-only, without the home or our files. */
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, resolve } from "node:path";
import { type Finished, findProgram, runProgram } from "../system/command.ts";
import { SECOND } from "../time/duration.ts";
import type { Agent, Call } from "./runner.ts";

/** What a runner's program needs besides. */
export interface Allowance {
  /** Files of the host that it may write, each with the path at which it finds it. */
  writable: [file: string, at: string][];
  env: Record<string, string>;
}

/** A read-only mount does not stop a program from connecting to a socket, and these hold D-Bus's, Docker's and ssh's. */
const PRIVATE = ["/run", "/tmp", "/var/tmp"];

const realPaths = (paths: string[]): string[] =>
  paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realpathSync(path));
const holds = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder.replace(/\/$/, "")}/`);

const ISOLATION = [
  ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ["--unshare-all", "--share-net", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
].flat();

const works = new Map<string, boolean>();

/** With the prompt on stdin: under bwrap if the agent is sandboxed, or not at all. */
export function launch(program: string, args: string[], call: Call, allowance?: Allowance): Promise<Finished> {
  const { agent, prompt, model = "", signal } = call;
  if (!existsSync(agent.workspace)) throw new Error(`its workspace ${agent.workspace} does not exist`);
  // Claude Code would replace "@/path" in the prompt with that file, and any command may start Claude Code.
  const env = { ...agent.env, HEARTBEAT_MODEL: model, CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };
  const options = { cwd: agent.workspace, env, input: prompt, signal };
  const path = findProgram(program, options);
  if (!path)
    throw new Error(
      program.includes("/") ? `there is no program at ${program}` : `${program} is not on PATH (${agent.env.PATH})`,
    );
  if (!isSandboxed(agent)) return runProgram(path, args, options);
  const bwrap = findProgram("bwrap", options);
  if (!bwrap) throw new Error("it is sandboxed, and bwrap is not on PATH");
  return runProgram(bwrap, [...sandboxArguments(path, call, allowance), "--", path, ...args], options);
}

/** Unless the config says, an agent with tools is, where the kernel lets bwrap work. Only a plain refusal says no. */
export function isSandboxed({ sandbox, tools, env, workspace }: Agent): boolean {
  if (sandbox !== undefined || tools.length === 0) return sandbox === true;
  const bwrap = findProgram("bwrap", { env, cwd: workspace });
  if (!bwrap) return false;
  if (!works.has(bwrap)) {
    const { status } = spawnSync(bwrap, [...ISOLATION, "/bin/sh", "-c", ":"], {
      stdio: "ignore",
      timeout: 10 * SECOND,
    });
    works.set(bwrap, !status);
  }
  return works.get(bwrap) === true;
}

/** What its program is made of, and the files that its config hands it. */
function ownFiles(program: string, { runner, keys, args, env, workspace }: Agent): string[] {
  const named =
    runner.program?.(keys) ?? /^\s*(?:~|\$HOME)(\/\S+)/.exec(`${keys.command}`)?.[1]?.replace(/^/, env.HOME ?? "");
  const programs = [program, (named && findProgram(named, { env, cwd: workspace })) || program];
  const packages = realPaths(programs).map((path) => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? dirname(path));
  const given = realPaths(args.map((arg) => resolve(workspace, arg.replace(/^--[\w-]+=/, ""))));
  return [...programs, ...packages, ...given, env.SSL_CERT_FILE ?? "", env.NODE_EXTRA_CA_CERTS ?? ""];
}

/** The options for bwrap. A later mount covers an earlier one. */
function sandboxArguments(program: string, { agent, guarded }: Call, allowance?: Allowance): string[] {
  const [workspace, home, hidden] = [realpathSync(agent.workspace), homedir(), realPaths(guarded)];
  const emptied = [...realPaths(PRIVATE), ...realPaths([home]).filter((path) => !holds(workspace, path))];
  // systemd keeps the list of name servers in /run, and NixOS and fnm their programs.
  const folders = [workspace, agent.env.HOME ?? "", ...(agent.env.PATH ?? "").split(delimiter)];
  const needed = [...folders, ...ownFiles(program, agent), "/etc/resolv.conf"]
    .filter(isAbsolute)
    .map((path) => resolve(path));
  const restored = [...new Set([...needed, ...realPaths(needed)])].filter(
    (path) => emptied.some((folder) => holds(folder, path)) && !emptied.some((folder) => holds(path, folder)),
  );
  // Who can write beside the config can add a check, and who can write the home a start-up file. Both run outside.
  const mayWrite = ![...hidden, ...emptied, ...realPaths([home])].some((path) => holds(workspace, path));
  return [
    ISOLATION,
    ...emptied.map((folder) => ["--tmpfs", folder]),
    ...outermost(restored).map((path) => ["--ro-bind-try", path, path]),
    mayWrite ? ["--bind", workspace, workspace] : [],
    ...(allowance?.writable ?? []).map(([file, at]) => ["--bind-try", file, at]),
    ...hidden.map((path) => (statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path])),
    ...Object.entries({ TMPDIR: "/tmp", ...allowance?.env }).map((variable) => ["--setenv", ...variable]),
  ].flat();
}

function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && holds(other, path)));
}
