// Builds dist/. The size of what a start must read is most of what it costs, so there is a bundle for each command
// that cron calls, one for all the rest, and one for each heavy library, which is read on first use.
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
const esbuild = await import("esbuild");

/** Each bundle of our own, and the command line whose bytecode is saved for it. bin/heartbeat.cjs picks one. */
const PROGRAMS = { run: ["run"], exec: ["exec", "job", "--", "true"], main: ["status"] };

/** Called synchronously, but seldom. They are read, or at least run, only then. */
const SMALL_LIBRARIES = { chalk: "chalk", croner: "croner", "date-fns-tz/toDate": "date-fns-tz" };
const RUN_ON_FIRST_USE = [...Object.keys(SMALL_LIBRARIES), "http2-wrapper", "node:child_process", "node:tty"];

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  ...Object.keys(PROGRAMS).map((name) => bundle({ [name]: "src/main.ts" }, "dist", [leaveOut(name), deferModules()])),
  bundle(["src/system/libraries/*.ts"], "dist/libraries", [deferModules(), deferListFormats()]),
  bundle(
    Object.entries(SMALL_LIBRARIES).map(([path, out]) => ({ in: path, out })),
    "dist/libraries",
  ),
]);
writeLicences(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
for (const name of Object.keys(PROGRAMS)) prepareForLoader(`dist/${name}.cjs`);
saveBytecode();

function bundle(entryPoints, outdir, plugins) {
  return esbuild.build({
    entryPoints,
    outdir,
    plugins,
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
  });
}

/** Leaves out the libraries, and for the bundle of one command, the other commands. */
function leaveOut(program) {
  const library = (name) => ({ path: `./libraries/${name}.cjs`, external: true });
  return {
    name: "leave-out",
    setup(bundler) {
      bundler.onResolve({ filter: /./ }, ({ path, importer, namespace }) => {
        const heavy = /\/libraries\/([\w-]+)\.ts$/.exec(path)?.[1];
        if (heavy) return library(heavy);
        if (namespace === "deferred" && SMALL_LIBRARIES[path]) return library(SMALL_LIBRARIES[path]);
        const isOtherCommand = importer.endsWith("/commands/index.ts") && path !== `./${program}.ts`;
        return isOtherCommand && program !== "main" ? { external: true } : undefined;
      });
    },
  };
}

/** Stands getters in for a module's exports. Loading these starts `Intl`, reads the root certificates, and so on. */
function deferModules() {
  return {
    name: "defer-modules",
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(${RUN_ON_FIRST_USE.join("|")})$`) }, ({ path, namespace }) =>
        namespace === "deferred" ? undefined : { path, namespace: "deferred" },
      );
      bundler.onLoad({ filter: /./, namespace: "deferred" }, async ({ path }) => {
        const loaded = await import(path);
        const names = Object.keys({ ...loaded, ...loaded.default }).filter((name) => /^\w+$/.test(name));
        const getters = names.map((name) => `get ${name}() { return require("${path}").${name}; }`);
        return { contents: `module.exports = { ${getters.join(", ")} };`, resolveDir: "." };
      });
    },
  };
}

/** A helper of got's starts `Intl` as it loads, only to word its errors. That is half the time that got takes to load. */
function deferListFormats() {
  const deferred = "({ format: (list) => $&.format(list) })";
  return {
    name: "defer-list-formats",
    setup(bundler) {
      bundler.onLoad({ filter: /@sindresorhus\/is\/distribution\/index\.js$/ }, ({ path }) => ({
        contents: readFileSync(path, "utf8").replace(/new Intl\.ListFormat\([^()]*\)/g, deferred),
      }));
    },
  };
}

/** The package has no dependencies, since all are bundled. Their licences must travel with them. */
function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  writeFileSync("dist/LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n`));
}

/** bin/heartbeat.cjs takes the file for one function, and reads it as one byte a character, which is quickest. */
function prepareForLoader(path) {
  // esbuild escapes strings, but leaves regular expressions as they are.
  const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(path, `(function (require) {${readFileSync(path, "utf8").replace(/[^\0-~]/g, escapeUnit)}\n})`);
}

/** Runs each program in a scratch folder, after a first run that leaves nothing due. */
function saveBytecode() {
  const home = mkdtempSync(join(tmpdir(), "heartbeat-build-"));
  const config = join(home, "heartbeat.toml");
  const check = 'name = "a"\ntype = "shell-command"\ncommand = "echo 1"\ncondition = "< 2"\nevery = "1h"';
  writeFileSync(config, `[settings]\ntick = "1m"\n[[checks]]\n${check}`);
  const options = {
    env: { HOME: home, HEARTBEAT_CONFIG: config, PATH: "/usr/bin:/bin" },
    stdio: ["ignore", "ignore", 2],
  };
  const start = 'process.argv.splice(1, 0, "heartbeat"); require("./bin/heartbeat.cjs").saveBytecodeOnExit()';
  try {
    execFileSync(process.execPath, ["bin/heartbeat.cjs", "run"], options);
    for (const args of Object.values(PROGRAMS)) execFileSync(process.execPath, ["-e", start, "--", ...args], options);
  } catch (error) {
    console.warn(`No bytecode was saved, so starts will be slower: ${error.message}`);
  } finally {
    rmSync(home, { recursive: true });
  }
}
