// Builds dist/: one small file that every start reads, and one file for each heavy library, read on first use.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));

// A fresh clone has no bundler yet, and neither has npm's own clone during an install from a git URL.
if (!existsSync("node_modules/esbuild")) {
  const install = ["ci", "--global=false", "--prefix", ".", "--include=dev", "--ignore-scripts"];
  execFileSync("npm", install, { stdio: ["ignore", 2, 2] });
}
const { build } = await import("esbuild");

const options = {
  bundle: true,
  platform: "node",
  target: "node20",
  // CommonJS, since starting the ES module loader takes a good part of a whole idle run.
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  supported: { "dynamic-import": false },
  minify: true,
  logLevel: "warning",
};

/** Each file of src/system/libraries/ re-exports one heavy library, and becomes a bundle of its own. */
const leaveLibrariesOut = {
  name: "leave-libraries-out",
  setup(bundler) {
    bundler.onResolve({ filter: /\/libraries\/[\w-]+\.ts$/ }, ({ path }) => ({
      path: path.replace(/.*\/(.+)\.ts$/, "./libraries/$1.cjs"),
      external: true,
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({ ...options, entryPoints: ["src/main.ts"], outdir: "dist", plugins: [leaveLibrariesOut] }),
  build({ ...options, entryPoints: ["src/system/libraries/*.ts"], outdir: "dist/libraries" }),
]);
