// Keeps a namespace open, and runs in it what the test sends. See namespace.ts.
const { execFile } = require("node:child_process");

process.on("message", ({ program, args, options: { input = "", ...options } }) => {
  const child = execFile(program, args, options, (error, stdout, stderr) =>
    process.send({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
  );
  child.stdin.on("error", () => {}).end(input);
});
process.stdin.on("end", () => process.exit()).resume();
process.send("ready");
