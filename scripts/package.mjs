// Writes the tarballs, the .debs and SHA256SUMS to dist/release/. Name targets to build only those.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bunPackage, compile, HOST } from "./compile.mjs";
import { enterProject, fail } from "./tools.mjs";

/** Each target, with Debian's name for it if it gets a .deb. */
const TARGETS = {
  "linux-x64": "amd64",
  "linux-arm64": "arm64",
  "linux-x64-musl": undefined,
  "linux-arm64-musl": undefined,
  "darwin-x64": undefined,
  "darwin-arm64": undefined,
};
/** Where Debian keeps each shell's completions. */
const COMPLETIONS = {
  bash: "bash-completion/completions/heartbeat",
  zsh: "zsh/vendor-completions/_heartbeat",
  fish: "fish/vendor_completions.d/heartbeat.fish",
};
const COMMON_LICENCES = "/usr/share/common-licenses";
const [RELEASE, WORK] = ["dist/release", "dist/packaging"];

const run = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const digest = (file, kind, encoding) => createHash(kind).update(readFileSync(file)).digest(encoding);

const targets = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
for (const target of targets)
  if (!Object.hasOwn(TARGETS, target)) fail(`Unknown target "${target}". Use ${Object.keys(TARGETS).join(", ")}.`);
if (!existsSync("/usr/bin/dpkg-deb") || !existsSync(COMMON_LICENCES))
  fail(`Packaging needs dpkg-deb and ${COMMON_LICENCES}, as on Debian or Ubuntu.`);

enterProject();
process.umask(0o022);
const { version, description } = JSON.parse(readFileSync("package.json", "utf8"));
for (const folder of [RELEASE, WORK]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
}

// The Node package is the same source, so it names the bundled libraries and prints the completions for every target.
run(process.execPath, "scripts/build-node.mjs");
const shared = sharedFiles();
for (const target of targets) {
  console.error(`Packaging ${target}`);
  const name = `heartbeat-${version}-${target}`;
  const executable = join(WORK, name, "heartbeat");
  // Bun compiles to machine code only for the machine that it runs on.
  compile(executable, { quick: target !== HOST, extraFlags: crossFlags(target) });
  chmodSync(executable, 0o755);
  writeTarball(name);
  if (TARGETS[target]) writeDeb(executable, TARGETS[target]);
}
const sums = readdirSync(RELEASE).map((file) => `${digest(join(RELEASE, file), "sha256", "hex")}  ${file}\n`);
writeFileSync(join(RELEASE, "SHA256SUMS"), sums.join(""));
rmSync(WORK, { recursive: true });
console.log(run("ls", "-sh1", RELEASE).trimEnd());

/** What every package holds beside the executable, by its path under `share/`. */
function sharedFiles() {
  const docs = {
    copyright: "LICENSE",
    "CHANGELOG.md": "CHANGELOG.md",
    "licenses/libraries.txt": "dist/node/LICENSES.txt",
    "licenses/bun.txt": "packaging/bun-licence.txt",
    ...Object.fromEntries(
      ["LGPL-2", "LGPL-2.1", "Apache-2.0"].map((name) => [`licenses/${name}.txt`, join(COMMON_LICENCES, name)]),
    ),
  };
  return [
    ...Object.entries(docs).map(([path, source]) => [`doc/heartbeat-cli/${path}`, readFileSync(source)]),
    ...Object.entries(COMPLETIONS).map(([shell, path]) => [
      path,
      run(process.execPath, "bin/heartbeat.cjs", "completion", shell),
    ]),
  ];
}

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** npm installs Bun for this machine only. That of another target is fetched, and checked against the lock file. */
function crossFlags(target) {
  if (target === HOST) return [];
  const name = bunPackage(target);
  const locked = JSON.parse(readFileSync("package-lock.json", "utf8")).packages[`node_modules/${name}`];
  const packed = run(
    "npm",
    "pack",
    "--silent",
    "--prefer-offline",
    "--pack-destination",
    WORK,
    `${name}@${locked.version}`,
  );
  const tarball = join(WORK, packed.trim());
  if (`sha512-${digest(tarball, "sha512", "base64")}` !== locked.integrity)
    fail(`${name} does not have the checksum that package-lock.json gives.`);
  run("tar", "-xzf", tarball, "-C", WORK);
  return [`--target=bun-${target}`, `--compile-executable-path=${join(WORK, "package/bin/bun")}`];
}

function writeTarball(name) {
  for (const [path, content] of shared) write(join(WORK, name, "share", path), content);
  run("tar", "-czf", join(RELEASE, `${name}.tar.gz`), "--owner=0", "--group=0", "--sort=name", "-C", WORK, name);
}

/** It has no maintainer scripts, so it starts nothing. */
function writeDeb(executable, architecture) {
  const root = join(WORK, architecture);
  cpSync(executable, join(root, "usr/bin/heartbeat"));
  for (const [path, content] of shared) write(join(root, "usr/share", path), content);
  const control = {
    // Debian's own "heartbeat" is a cluster manager, which apt would install over this one as an upgrade.
    Package: "heartbeat-cli",
    Version: version,
    Architecture: architecture,
    Maintainer: "The heartbeat project",
    "Installed-Size": Number.parseInt(run("du", "-sk", root), 10),
    Depends: "libc6 (>= 2.17)",
    Recommends: "ca-certificates, cron | cron-daemon | systemd-sysv",
    Section: "admin",
    Priority: "optional",
    Description: `monitor for sites, servers and cron jobs\n ${description}`,
  };
  const lines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`);
  write(join(root, "DEBIAN/control"), lines.join(""));
  const deb = join(RELEASE, `${control.Package}_${version}_${architecture}.deb`);
  run("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, deb);
}
