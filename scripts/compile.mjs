// Compiles the source into one executable.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { compilerFlags } from "./compiler-flags.mjs";
import { fail } from "./tools.mjs";

const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;

/** This machine, such as `linux-x64` or `linux-arm64-musl`. */
export const HOST = `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;

/** The npm package that holds Bun for a target. */
export const bunPackage = (target) => `@oven/bun-${target.replace("arm64", "aarch64")}`;

export function compile(outfile, { quick, extraFlags = [] }) {
  const bun = `node_modules/${bunPackage(HOST)}/bin/bun`;
  if (!existsSync(bun)) fail(`There is no executable for ${HOST}. Build the Node package with "npm run build".`);
  const args = ["build", "src/main.ts", ...compilerFlags({ quick }), ...extraFlags, `--outfile=${outfile}`];
  const built = spawnSync(bun, args, { encoding: "utf8" });
  if (built.status !== 0) fail(built.error?.message ?? built.stdout + built.stderr);
}
