/**
 * Puts a cron job's command behind `exec … --`. It works on the text as written and moves no backslash, so whatever a
 * cron makes of backslashes, it makes the same of them afterwards.
 */
import { basename } from "node:path";
import { InputError } from "../../text/errors.ts";
import { anyOf } from "../../text/patterns.ts";
import { quoteWord } from "../../text/shell.ts";
import { PREPARES } from "./job-name.ts";

const QUOTED_OR_COMMENT = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<=^|\s)#.*/gs;
/** The digit in `3>/dev/null` is part of the redirection, which is not one of these. */
const DISCARD = /(?:\s+2>&1)?(?:(?:\s+[12]?|(?<![\d\s]))>>?\s*\/dev\/null(?:\s+2>&1)?)+$/;
/** Elsewhere, `&>` puts the command in the background. */
const DISCARD_IN_BASH = /\s*&>\s*\/dev\/null$/;
/** A program named by its path, and plain arguments: no shell of its own is needed. */
const PLAIN = /^[\w.~-]*\/[\w./-]+(\s[^;&|<>()`#]*)?$/;
/** These would find the wrapper: its command line holds the job's, and in the Node package it is a `node`. */
const SEARCHES_PROCESSES = anyOf([
  /\bp(grep|kill)\s([^;&|]*\s)?(-[a-zA-Z]*f|--full\b)/,
  /\bpidof\s([^;&|]*\s)?-[a-z]*x/,
  /(?<![\w.-])(?<!(docker|podman|compose) )ps(\s[^;|]*)?\|.*\b([ef]?grep|[gm]?awk)\b/,
  /\b(pgrep|pkill|pidof|killall)\s([^;&|]*\s)?['"]?node(js)?\b/,
]);
/** `[ $(date +\%d) -le 7 ] && job` exits 1 whenever it is not the job's turn. So does Debian's test for systemd. */
const SKIPS_BY_FAILING = /^(\[\[?|test) [^&;]*((\$\(|`)[\w/ ]*\bdate\b|\/run\/systemd\/system)[^&;]*&&(?!.*(\|\||;))/;

/** Throws an `InputError` that says why, where the command cannot be wrapped safely. */
export function wrapCommand(written: string, shell: string): string {
  if (!/^(a|ba|da|k|mk|z)?sh$/.test(basename(shell))) throw new InputError(`${shell} does not quote as sh does`);
  if (written.startsWith("-")) throw new InputError("it starts with an option of cron's");
  if (SEARCHES_PROCESSES.test(written))
    throw new InputError(
      "it searches the running processes, and would find the wrapper. To prevent a second copy, use exec --no-overlap instead",
    );
  if (SKIPS_BY_FAILING.test(written))
    throw new InputError(
      'each run that its test skips would count as a failure. Write it as "if [ … ]; then …; fi", and import again',
    );
  // The same length as the text, with nothing left in it that only looks like an operator.
  const masked = written.replace(QUOTED_OR_COMMENT, (part) =>
    (part.startsWith("#") ? "#" : "_").padEnd(part.length, "_"),
  );
  const hasSubstitution = /`|\$[({]/.test(written);
  if (!hasSubstitution && /['"]/.test(masked))
    throw new InputError("a quote is not closed. cron ends a command at any % that has no backslash before it");

  const bare = (hasSubstitution ? masked : masked.replace(/\s+#_*$/, "")).trimEnd();
  const discard = (/^(ba|z)sh$/.test(basename(shell)) ? DISCARD_IN_BASH.exec(bare) : null) ?? DISCARD.exec(bare);
  const end = discard && isOnlySpeaker(bare.slice(0, discard.index)) ? discard.index : bare.length;
  const [command, rest] = [written.slice(0, end), written.slice(end)];
  if (PLAIN.test(masked.slice(0, end)) && !hasSubstitution) return written;
  return `${quoteWord(shell)} -c '${command.replaceAll("'", "'\\''")}'${rest}`;
}

/**
 * Whether a redirection of the last command takes all that the line prints, so that it may stand outside. There it
 * applies first, so the command must have no other: their order matters.
 */
function isOnlySpeaker(masked: string): boolean {
  const commands = masked.replace(/\([^()]*\)|\{ [^{}]*\}/g, "_").split(/&&|\|\||;/);
  const last = commands.pop() ?? "";
  const isSilent = (command: string): boolean => PREPARES.test(basename(command.trim().split(/\s/)[0] ?? ""));
  return last.trim() !== "" && !/[|&<>()`#]/.test(last) && commands.every(isSilent);
}
