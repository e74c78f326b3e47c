// What the build scripts share.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Goes to the project's folder. A fresh clone has no tools yet, and neither has npm's own during an install from git. */
export function enterProject() {
  process.chdir(fileURLToPath(new URL("..", import.meta.url)));
  if (["esbuild", "bun"].every((tool) => existsSync(`node_modules/${tool}`))) return;
  const install = ["ci", "--global=false", "--prefix", ".", "--include=dev", "--include=optional", "--ignore-scripts"];
  // Without --force, npm refuses Bun on a processor that it lacks, and so the Node package could not be built there.
  execFileSync("npm", [...install, "--force"], { stdio: ["ignore", 2, 2] });
}

/** The licences of the packages that these bundled files belong to. */
export function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  return notices.join(`\n${"-".repeat(80)}\n`);
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
