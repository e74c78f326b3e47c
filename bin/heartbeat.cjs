#!/usr/bin/env node
// Runs the bundle with the bytecode that the build saved, since compiling is most of an idle run. V8 ignores a cache
// that another version made, and then compiles as usual.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const filename = join(__dirname, "../dist/main.cjs");
const cache = join(__dirname, "../dist/main.cache");

const script = new Script(readFileSync(filename, "latin1"), {
  filename,
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
script.runInThisContext()((id) => require(id.startsWith(".") ? join(filename, "..", id) : id));

exports.saveCodeCacheOnExit = () => process.on("exit", () => writeFileSync(cache, script.createCachedData()));
