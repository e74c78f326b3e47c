// Starts test/soak/faults/bulk.ts on the Bun that builds the executable.
import { spawnSync } from "node:child_process";
import { bunPackage, HOST } from "./compile.mjs";

const args = ["test/soak/faults/bulk.ts", ...process.argv.slice(2)];
const { status, error } = spawnSync(`node_modules/${bunPackage(HOST)}/bin/bun`, args, { stdio: "inherit" });
if (error) throw error;
process.exitCode = status ?? 1;
