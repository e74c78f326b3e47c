/**
 * Names a cron job, and puts its command behind `exec … --`. It works on the text as written and moves no backslash,
 * so whatever a cron makes of backslashes, it makes the same of them afterwards.
 */
import { basename, dirname } from "node:path";
import { isDash, stepsOf } from "../../system/job-line.ts";
import { InputError } from "../../text/errors.ts";
import { anyOf } from "../../text/patterns.ts";
import { isShell, quoteWord, unquoteWord } from "../../text/shell.ts";
import { hiddenSteps, programOf, readSteps, type Step } from "../../text/shell-steps.ts";

const QUOTED_OR_COMMENT = /'[^']*'|"(?:\\.|[^"\\])*"|\\.|(?<=^|\s)#.*/gs;
/** The digit in `3>/dev/null` is part of the redirection, which is not one of these. */
const DISCARD = /(?:\s+2>&1)?(?:(?:\s+[12]?|(?<![\d\s]))>>?\s*\/dev\/null(?:\s+2>&1)?)+$/;
/** In dash, `&>` puts the command in the background. */
const DISCARD_IN_BASH = /\s*&>\s*\/dev\/null$/;
/** What these find depends on the shells that run the line, and on their command lines. */
const SEARCHES_PROCESSES = anyOf([
  /\bp(grep|kill)\s([^;&|]*\s)?(-[a-zA-Z]*f|--full\b)/,
  /\bpidof\s([^;&|]*\s)?-[a-z]*x/,
  /(?<![\w.-])(?<!(docker|podman|compose) )ps(\s[^;|]*)?\|.*\b([ef]?grep|[gm]?awk)\b/,
  /\b(pgrep|pkill|pidof|killall)\s([^;&|]*\s)?['"]?node(js)?\b/,
]);
/** `[ $(date +\%d) -le 7 ] && job` exits 1 whenever it is not the job's turn. So does Debian's test for systemd. */
const SKIPS_BY_FAILING = /^(\[\[?|test) [^&;]*((\$\(|`)[\w/ ]*\bdate\b|\/run\/systemd\/system)[^&;]*&&(?!.*(\|\||;))/;

/** Throws an `InputError` that says why, where the command cannot be wrapped safely. */
export function wrapCommand(written: string, shell: string): { job: string; isStrict: boolean } {
  if (!isShell(shell)) throw new InputError(`${shell} does not quote as sh does`);
  if (written.startsWith("-")) throw new InputError("it starts with an option of cron's");
  if (SEARCHES_PROCESSES.test(written))
    throw new InputError(
      "it searches the running processes, and wrapping could change what it finds. To prevent a second copy, use exec --no-overlap instead",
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

  const steps = stepsOf(written, shell);
  if (!steps)
    throw new InputError("its shell syntax is too involved to see each command's failure. Move it into a script");
  if (steps.some(hidesFailureWithin))
    throw new InputError(
      'it hands a line to another shell, which would hide a failure in it. Start that line with "set -eo pipefail;" under bash, or move it into a script',
    );
  const foreground = foregroundOf(steps);
  const bare = masked.slice(0, foreground.at(-1)?.end ?? 0);
  const discard = (isDash(shell) ? null : DISCARD_IN_BASH.exec(bare)) ?? DISCARD.exec(bare);
  const end = discard && isOnlySpeaker(bare.slice(0, discard.index)) ? discard.index : bare.length;
  const [command, rest] = [written.slice(0, end), written.slice(end)];
  const job = `${quoteWord(shell)} -c '${command.replaceAll("'", "'\\''")}'${rest}`;
  return { job, isStrict: hiddenSteps(foreground).length > 0 };
}

/** As in `flock lock -c 'dump | gzip'`: `exec --strict` does not reach into the inner line. */
function hidesFailureWithin({ words }: Step): boolean {
  const plain = words.map(unquoteWord);
  const runner = plain.findIndex((word) => isShell(word) || /^(flock|su|runuser)$/.test(basename(word)));
  const option = plain.findIndex((word, at) => at > runner && /^(-[a-z]*c|--command)$/.test(word));
  if (runner === -1 || option === -1) return false;
  const inner = readSteps(plain[option + 1] ?? "", false) ?? [];
  const settings = [
    plain.slice(runner, option + 1),
    ...inner.filter((step) => programOf(step) === "set").map((step) => step.words),
  ].flat();
  const stopsAtFailure = settings.some((word) => /^(-[a-z]*e[a-z]*|errexit)$/.test(word));
  return hiddenSteps(inner).some((step) => {
    if (PREPARES.test(programOf(step))) return false;
    const [after, ...later] = inner.slice(inner.indexOf(step) + 1).map(({ operator }) => operator);
    if (!after?.match(/^\|&?$/)) return !(stopsAtFailure && after === ";");
    return !settings.includes("pipefail") || (!stopsAtFailure && later.includes(";"));
  });
}

/** The steps before a final `&`. That `&` goes outside, so that the wrapper is in the background with its job. */
function foregroundOf(steps: Step[]): Step[] {
  const at = steps.findIndex(({ operator }) => operator === "&");
  if (at === -1) return steps;
  const [before, after] = [steps.slice(0, at), steps.slice(at + 1)];
  let depth = 0;
  const lastBreak = before.reduce((last, { operator = "" }, index) => {
    depth += Number(/^[({]$/.test(operator)) - Number(/^[)}]$/.test(operator));
    return operator === ";" && depth === 0 ? index : last;
  }, -1);
  const isWhole =
    // In dash, `&>file` leaves a redirection behind, which a `cd` before it would have moved.
    after.every(({ operator, words }) => !operator && words.length === 0 && lastBreak === -1) &&
    before
      .slice(0, lastBreak + 1)
      .every((step) => step.operator === ";" || /^(cd|export|umask|)$/.test(step.operator ?? programOf(step)));
  if (!isWhole)
    throw new InputError(
      "it puts a part of itself in the background, where a failure would not be seen. Give that part a line of its own",
    );
  if (before.some(({ operator }) => operator === "||"))
    throw new InputError(
      "it seems to restart a daemon, which would count as a run that never ends. Use a process check with on_fail",
    );
  return before;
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

/** These only prepare the way for the real command. */
const PREPARES = /^(cd|test|\[|\.|source|export|umask|sleep|set|ulimit)$/;
/** These run a program that is among their arguments. */
const LAUNCHES = anyOf([
  /^(if|while|until|do|then|!)$/,
  /^(env|exec|time|nice|ionice|nohup|chronic|cronic|timeout|flock|sudo|run-parts)$/,
  /^(ba|da|z)?sh$/,
  /^(python|php|ruby|perl|node)[\d.]*$/,
]);
const SAYS_NOTHING = /^(run|main|index|cron|job|script|start|manage|artisan|console)$/;
const LONGEST = 40;

/** "certbot-renew" for `certbot renew -q`, and "backup" for `cd /srv && nice python3 backup.py`. */
export function suggestName(commands: string[][]): string {
  const words =
    commands.find(([first = ""]) => first !== "for" && !PREPARES.test(basename(first))) ?? commands.at(-1) ?? [];
  const flock = words.findIndex((word) => basename(word) === "flock");
  const lock = flock === -1 ? -1 : words.findIndex((word, index) => index > flock && !/^(-|\d+$)/.test(word));
  const at = words.findIndex(
    (word, index) =>
      index !== lock && !LAUNCHES.test(basename(word)) && !/^(-|\d+[smhd]?$|\w+=|\$\w+$)|\block\b/.test(word),
  );
  const command = (words[at] ?? words[0] ?? "").trim().split(/\s+/);
  const [path = "", next = ""] = [...command, ...words.slice(at + 1)];
  const program = basename(path).replace(/\.(sh|bash|py|php|rb|pl|[cm]?js)$/, "");
  const folder = SAYS_NOTHING.test(program) ? basename(dirname(path)) : "";
  const host = words.map((word) => /^https?:\/\/(?:[^/]*@)?([\w.-]+)/.exec(word)?.[1]).find(Boolean);
  const subject = host ?? (/^[a-z][a-z:_-]+$/.test(next) && !/^(echo|printf)$/.test(program) ? next : "");
  const name = [folder, program, subject].join("-").replace(/[^\w.]+/g, "-");
  const short = name.replace(/^[^a-z\d]+/i, "").slice(0, LONGEST);
  return short.replace(/[-.]+$/, "") || "job";
}
