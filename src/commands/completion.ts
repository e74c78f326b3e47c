import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { type Command, defineCommand } from "./command.ts";
import { valued } from "./flags.ts";

/** It is handed the list of commands, which it is one of. */
export function completion(loadCommands: () => Promise<Command[]>): Command {
  return defineCommand({
    name: "completion",
    args: "<shell>",
    group: "Set up",
    summary: "print the completion script for bash, zsh or fish",
    examples: ["source <(heartbeat completion bash)", "heartbeat completion fish | source"],
    flags: { line: valued("--line <text>", "used by the script: print the completions for this line") },

    async run({ args: [name = ""], flags: { line } }) {
      const { SHELLS, splitLine } = await import("../output/shells.ts");
      const shell = SHELLS.get(name);
      if (!shell) throw new InputError(`the shell must be one of ${[...SHELLS.keys()].join(", ")}`);
      if (line === undefined) print(shell.script);
      else {
        const { findCandidates } = await import("./candidates.ts");
        const typed = splitLine(line);
        const found = findCandidates(await loadCommands(), typed.words.slice(1));
        if (found === "files") print("/files");
        else for (const candidate of found) print(shell.spell(candidate, typed));
      }
      return 0;
    },
  });
}
