import { execFile } from "node:child_process";
import { listProcesses } from "../../src/system/process-table.ts";
import { BIN } from "./home.ts";
import { eventually } from "./servers.ts";

/** Waits for a server's child to become `program`, and then runs others inside its namespaces, with nothing but `env`. */
export async function inside(server, program, env) {
  const { pid } = await eventually(async () => {
    const processes = await listProcesses(new AbortController().signal);
    const child = processes.find(({ parent, name }) => parent === server.pid && name === program);
    if (!child) throw new Error(`${program} has not started: ${server.log()}`);
    return child;
  });
  const sh = (program, args, input = "") =>
    new Promise((resolve) => {
      const line = [`--target=${pid}`, "--all", "--", program, ...args];
      const child = execFile("nsenter", line, { env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
      child.stdin.on("error", () => {}).end(input);
    });
  return { sh, cli: (args) => sh(process.execPath, [BIN, ...args]) };
}
