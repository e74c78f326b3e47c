// Bun's sockets, TLS and DNS are not Node's. So that tests of src/ prove something about the executable, network calls
// are made in a Bun process. With TEST_BUILD=node they are made in the test's own.
import { type ChildProcess, spawn } from "node:child_process";
import { globSync } from "tinyglobby";
import { CALLS } from "./calls.ts";
import { ON_NODE, ROOT } from "./home.ts";

export const ON_BUN = !ON_NODE;

const waiting = new Map();
let child: ChildProcess | undefined;
let calls = 0;

/** Calls a function of calls.ts on the runtime under test. To Bun and back, values go as JSON. */
export function call(name, ...args) {
  if (!ON_BUN) return CALLS[name](...args);
  child ??= start();
  return new Promise((resolve, reject) => {
    waiting.set(++calls, { resolve, reject });
    child.send({ id: calls, name, args });
  });
}

function start() {
  const bun = findBun();
  return spawn(bun, ["test/support/bun-child.ts"], { cwd: ROOT, stdio: ["ignore", "inherit", "inherit", "ipc"] })
    .on("message", ({ id, result, error }) =>
      error === undefined ? waiting.get(id).resolve(result) : waiting.get(id).reject(new Error(error)),
    )
    .on("exit", (code, signal) => {
      child = undefined;
      for (const { reject } of waiting.values()) reject(new Error(`Bun ended with ${code ?? signal}`));
    });
}

/** The runtime that the executable is built on. */
export function findBun() {
  const [bun] = globSync("node_modules/@oven/bun-*/bin/bun", { cwd: ROOT, absolute: true }).sort(
    (a, b) => a.length - b.length,
  );
  return bun;
}
