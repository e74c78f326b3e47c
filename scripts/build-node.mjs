// Builds the Node package into dist/node/.
import { rmSync, writeFileSync } from "node:fs";
import { enterProject, licencesOf } from "./tools.mjs";

enterProject();
const { build } = await import("esbuild");

rmSync("dist/node", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.ts"],
  outfile: "dist/node/main.cjs",
  bundle: true,
  // Not split into chunks: `import()` of a CommonJS library would then lack its named exports.
  format: "cjs",
  platform: "node",
  target: "node20",
  // Libraries that are ES modules ask for their own address, which CommonJS does not give.
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  // With shortened names, Node takes longer to parse it and needs 13 MB more.
  minifyWhitespace: true,
  metafile: true,
  logLevel: "warning",
});
writeFileSync("dist/node/LICENSES.txt", licencesOf(Object.keys(metafile.inputs)));
