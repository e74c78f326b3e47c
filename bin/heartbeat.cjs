#!/usr/bin/env node
// Crontab lines and units hold this file's path, so it must not move.
const { existsSync } = require("node:fs");
const { dirname, join } = require("node:path");

const root = dirname(__dirname);
if (existsSync(join(root, "dist/node/main.cjs"))) require("../dist/node/main.cjs");
else {
  const advice = existsSync(join(root, "scripts"))
    ? `Run "npm run build" in ${root}`
    : 'Install it again without --ignore-scripts, or run "npm run build" and "npm install -g ." in a clone';
  console.error(`heartbeat: it is not built. ${advice}`);
  process.exitCode = 1;
}
