// Builds dist/heartbeat, the executable for this machine. With --quick it takes a tenth of the time, and runs slower.
import { compile } from "./compile.mjs";
import { enterProject } from "./tools.mjs";

enterProject();
compile("dist/heartbeat", { quick: process.argv.includes("--quick") });
