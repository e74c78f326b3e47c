// How Bun compiles the executable, for this machine and for every packaged target.

/** With `quick` the build takes a tenth of the time, and the program runs slower. */
export function compilerFlags({ quick }) {
  const form = quick ? ["--bytecode"] : ["--aot", "--trim"];
  return ["--compile", ...form, "--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];
}
