// Builds the Node package into dist/node/.
import { rmSync, writeFileSync } from "node:fs";
import { enterProject, licencesOf } from "./tools.mjs";

enterProject();
const { build } = await import("esbuild");

rmSync("dist/node", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.ts"],
  outdir: "dist/node",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Bundled CommonJS libraries ask for Node's own modules with it.
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  minify: true,
  metafile: true,
  logLevel: "warning",
});
writeFileSync("dist/node/LICENSES.txt", licencesOf(Object.keys(metafile.inputs)));
