/** A name for a cron job, from what it runs. */
import { basename, dirname } from "node:path";
import { anyOf } from "../../text/patterns.ts";

/** These only prepare the way for the real command. */
export const PREPARES = /^(cd|test|\[|\.|source|export|umask|sleep|set|ulimit)$/;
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
  const [path = "", next = ""] = (words[at] ?? words[0] ?? "")
    .trim()
    .split(/\s+/)
    .concat(words.slice(at + 1));
  const program = basename(path).replace(/\.(sh|bash|py|php|rb|pl|[cm]?js)$/, "");
  const folder = SAYS_NOTHING.test(program) ? basename(dirname(path)) : "";
  const host = words.map((word) => /^https?:\/\/(?:[^/]*@)?([\w.-]+)/.exec(word)?.[1]).find(Boolean);
  const subject = host ?? (/^[a-z][a-z:_-]+$/.test(next) && !/^(echo|printf)$/.test(program) ? next : "");
  const name = [folder, program, subject].join("-").replace(/[^\w.]+/g, "-");
  return (
    name
      .replace(/^[^a-z\d]+/i, "")
      .slice(0, LONGEST)
      .replace(/[-.]+$/, "") || "job"
  );
}
