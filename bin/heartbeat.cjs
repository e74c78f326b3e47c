#!/usr/bin/env node
// Crontab lines and units hold this file's path, so it must not move.
const { existsSync } = require("node:fs");
const { dirname, join } = require("node:path");

if (existsSync(join(__dirname, "../dist/node/main.js"))) import("../dist/node/main.js");
else {
  console.error(`heartbeat: it is not built. Run "npm run build" in ${dirname(__dirname)}`);
  process.exitCode = 1;
}
