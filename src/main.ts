import { CommanderError, Command as Parser } from "commander";
import manifest from "../package.json" with { type: "json" };
import { type Command, complain, type Flag, PATH_FLAGS, readFlag } from "./commands/command.ts";
import { folderFinder } from "./commands/folder.ts";
import { loadCommands } from "./commands/index.ts";
import { argsBeforeJob, withJobMasked, wrappedArgs, wrappedJob } from "./commands/wrapped-line.ts";
import { noteInheritance } from "./system/inherited.ts";
import { restoreRuntimeVariables, widenThreadPool } from "./system/runtime.ts";
import { exit, print, write } from "./system/terminal.ts";
import { describeError, InputError } from "./text/errors.ts";
import { faultsIn } from "./text/faults.ts";
import { followTz } from "./time/zone.ts";

const words = process.argv.slice(2);
if (words.includes("--")) noteInheritance();
restoreRuntimeVariables();
followTz(process.env.TZ);
// A wrapper reads nothing in the background.
if (words[0] !== "exec") widenThreadPool();

dispatch(words).then(exit, async (error: unknown) => {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return exit(0);
  if (!isUsage) complain(faultsIn(error));
  if (!isPlugin(words)) return exit(isUsage || error instanceof InputError ? 2 : 1);
  const { nagiosUnknown } = await import("./output/nagios.ts");
  const { text, code } = nagiosUnknown(describeError(error).replace(/^error: /, ""));
  print(text);
  return exit(code);
});

/** To Nagios, 2 means CRITICAL. The words are read as they stand, since they may be what could not be parsed. */
function isPlugin(argv: string[]): boolean {
  return argv.includes("status") && !argv.includes("--") && / --format[ =]nagios /i.test(` ${argv.join(" ")} `);
}

async function dispatch(argv: string[]): Promise<number> {
  let exitCode = 0;
  const program = withPathFlags(new Parser("heartbeat"))
    .description("Alerts you when something you rely on breaks or goes quiet.")
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError("(add --help for usage)")
    .helpCommand(false)
    .addHelpText(
      "after",
      examplesOf(["heartbeat init", "heartbeat install", "heartbeat status", "heartbeat <command> --help"]),
    )
    .configureOutput({
      writeOut: (text) => write("stdout", text),
      writeErr: (text) => write("stderr", text),
    })
    .exitOverride();

  const commands = await loadCommands(argv[0]);
  const job = wrappedJob(argv, commands);
  for (const command of commands) {
    const parser = addCommand(program, command).allowUnknownOption(job.length > 0);
    parser.action(async () => {
      exitCode = await invoke(command, parser, argv, job);
    });
  }
  await program.parseAsync(withJobMasked(argv, job), { from: "user" });
  return exitCode;
}

function withPathFlags(parser: Parser): Parser {
  for (const { usage, help } of PATH_FLAGS) parser.option(usage, help);
  return parser;
}

function addCommand(program: Parser, { name, args, group, summary, examples, flags = {}, reports }: Command): Parser {
  const parser = program
    .command(args ? `${name} ${args}` : name)
    .description(summary)
    .helpGroup(`${group}:`);
  for (const { usage, help, repeats, variable } of Object.values(flags)) {
    if (repeats) parser.option(usage, help, (value: string, earlier: string[] = []) => [...earlier, value]);
    else parser.option(usage, variable ? `${help} (default: $${variable})` : help);
  }
  if (reports) parser.option("--json", "print JSON");
  return withPathFlags(parser).addHelpText("after", examplesOf(examples));
}

function examplesOf(lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

async function invoke(command: Command, parser: Parser, argv: string[], job: string[]): Promise<number> {
  const given = { ...parser.parent?.opts(), ...parser.opts() };
  const mistakes: string[] = [];
  const read = <T>(flag: Flag<T>, value: unknown): unknown => {
    try {
      return readFlag(flag, value ?? ((flag.variable && process.env[flag.variable]) || undefined));
    } catch (error) {
      if (!command.wraps && job.length === 0) throw error;
      mistakes.push(describeError(error));
      return undefined;
    }
  };
  const flags = Object.fromEntries(
    Object.entries(command.flags ?? {}).map(([key, flag]) => [key, read(flag, given[key])]),
  );
  for (const key of ["config", "dir"]) {
    if (job.length === 0 || given[key] !== "--") continue;
    mistakes.push(`--${key} needs a value`);
    given[key] = undefined;
  }
  const folder = await folderFinder(command, given);
  return command.run({
    args: command.wraps
      ? wrappedArgs(command, { argv, args: parser.args, job }, mistakes)
      : argsBeforeJob(parser.args, job, mistakes),
    job,
    flags: flags as Record<string, undefined>,
    mistakes,
    get paths() {
      return { config: given.config, dir: folder() };
    },
    json: given.json === true,
  });
}
