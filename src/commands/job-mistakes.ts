import type { FindMistakes } from "../setup/judge-wrapped-jobs.ts";
import { describeError } from "../text/errors.ts";
import { didYouMean } from "../text/text.ts";
import { beat } from "./beat.ts";
import { type Flag, flagName, PATH_FLAGS, readFlag } from "./command.ts";
import { exec } from "./exec.ts";

export const findJobMistakes: FindMistakes = (command, args) => {
  const all: Flag[] = [...Object.values({ exec, beat }[command].flags ?? {}), ...PATH_FLAGS];
  const flags = new Map(all.map((flag) => [flagName(flag), flag]));
  return args.flatMap((word, index) => {
    if (!word.startsWith("--")) return [];
    const flag = flags.get(word);
    if (!flag) return [`${command} has no flag ${word}.${didYouMean(word, flags.keys())}`];
    const value = args[index + 1];
    if (!flag.usage.includes("<")) return [];
    if (value === undefined) return [`${word} needs a value`];
    try {
      // What the shell will make of a variable is not known here.
      if (!/[$`]/.test(value)) readFlag(flag, flag.repeats ? [value] : value);
      return [];
    } catch (error) {
      return [describeError(error)];
    }
  });
};
