// Builds dist/: one small file that every start reads, and one file for each heavy library, read on first use.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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
  metafile: true,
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

/** Slow to load, and seldom called: they start `Intl`, read the root certificates, or pull in Node's sockets. */
const RUN_ON_FIRST_USE = /^(chalk|croner|date-fns-tz\/toDate|http2-wrapper|node:child_process|node:tty)$/;

const deferModules = {
  name: "defer-modules",
  setup(bundler) {
    bundler.onResolve({ filter: RUN_ON_FIRST_USE }, ({ path, namespace }) =>
      namespace === "deferred" ? undefined : { path, namespace: "deferred" },
    );
    bundler.onLoad({ filter: /./, namespace: "deferred" }, async ({ path }) => {
      const loaded = await import(path);
      const getters = Object.keys({ ...loaded, ...loaded.default }).map(
        (name) => `get ${name}() { return require("${path}").${name}; }`,
      );
      return { contents: `module.exports = { ${getters.join(", ")} };`, resolveDir: "." };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  build({ ...options, entryPoints: ["src/main.ts"], outdir: "dist", plugins: [leaveLibrariesOut, deferModules] }),
  build({ ...options, entryPoints: ["src/system/libraries/*.ts"], outdir: "dist/libraries", plugins: [deferModules] }),
]);
writeLicences(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
prepareForLoader("dist/main.cjs");
fillCodeCache();

/** bin/heartbeat.cjs takes the file for one function, and reads it as one byte a character, which is quickest. */
function prepareForLoader(path) {
  // esbuild escapes strings, but leaves regular expressions as they are.
  const ascii = readFileSync(path, "utf8").replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  writeFileSync(path, `(function (require) {${ascii}\n})`);
}

/** The package has no dependencies, since all are bundled. Their licences must travel with them. */
function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  writeFileSync("dist/LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
}

/** Runs the commands that cron calls, in a scratch folder. Each adds the bytecode that it needed to dist/main.cache. */
function fillCodeCache() {
  const home = mkdtempSync(join(tmpdir(), "heartbeat-build-"));
  const config = join(home, "heartbeat.toml");
  writeFileSync(
    config,
    '[settings]\ntick = "1m"\n[[checks]]\nname = "a"\ntype = "file-watch"\npath = "."\nevery = "1h"',
  );
  const env = { HOME: home, HEARTBEAT_CONFIG: config, PATH: "/usr/bin:/bin" };
  const start = 'process.argv.splice(1, 0, "heartbeat"); require("./bin/heartbeat.cjs").saveCodeCacheOnExit()';
  try {
    for (const args of [["run"], ["run"], ["exec", "job", "--", "true"], ["run"], ["status"]]) {
      execFileSync(process.execPath, ["-e", start, "--", ...args], { env, stdio: ["ignore", "ignore", 2] });
    }
  } finally {
    rmSync(home, { recursive: true });
  }
}
