// Builds dist/heartbeat, the executable for this machine. With --quick it takes a tenth of the time, and runs slower.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { enterProject } from "./tools.mjs";

enterProject();
const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
const platform = `${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}${isMusl ? "-musl" : ""}`;
const bun = `node_modules/@oven/bun-${platform}/bin/bun`;
if (!existsSync(bun)) {
  console.error(`There is no executable for ${platform}. Build the Node package with "npm run build".`);
  process.exit(1);
}

const form = process.argv.includes("--quick") ? ["--bytecode"] : ["--aot", "--trim"];
const flags = ["--compile", ...form, "--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];
const built = spawnSync(bun, ["build", "src/main.ts", ...flags, "--outfile=dist/heartbeat"], { encoding: "utf8" });
if (built.status !== 0) console.error(built.error?.message ?? built.stdout + built.stderr);
process.exitCode = built.status === 0 ? 0 : 1;
