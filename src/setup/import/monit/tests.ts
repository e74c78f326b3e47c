/** The checks for what stands between Monit's `if` and `then`. */
import { totalmem } from "node:os";
import { refuse } from "../../../schema/fields.ts";
import type { Table } from "../../../text/json.ts";
import { quoteWord } from "../../../text/shell.ts";
import type { Differs } from "../draft.ts";
import { connectionChecks } from "./connection.ts";
import { patternOf, textOf } from "./statements.ts";

export interface Subject {
  kind: string;
  /** The path, address or command after the name. */
  target: string;
  /** The check that it exists, for the kinds that have one. */
  base?: Table;
  ignore: string[];
  timeout?: number;
}

type Translate = (parts: string[], subject: Subject, differs: Differs) => Table | Table[];

const SIZE = "([\\d.]+ ?(?:[kmg]?b|(?:kilo|mega|giga)?bytes?)?)";
const PERCENT = "([\\d.]+) ?(?:%|percent)";
const FILES = "file|directory|fifo";
const OPPOSITE: Record<string, string> = { "=": "!=", "!=": "==", ">": "<=", "<": ">=", ">=": "<", "<=": ">" };
const HOURS: Record<string, number> = { s: 1 / 3600, m: 1 / 60, h: 1, d: 24 };
const CPU: Record<string, string> = { us: "user", sy: "system", wa: "iowait", st: "steal" };

const percent = (limit: string | number = ""): Table => ({ warn_percent: +limit, fail_percent: +limit });

function size(written = ""): string | number {
  const unit = /[kmg]/i.exec(written)?.[0].toUpperCase();
  return unit ? `${Number.parseFloat(written)} ${unit}B` : Number.parseFloat(written);
}

/** The kinds of service, the test, and its check. */
const RULES: [kinds: string, test: string, translate: Translate][] = [
  [
    ".*",
    "failed (?:ping([46])?|icmp(?: type echo)?)(.*)",
    ([family, rest = ""], { target }, differs) => {
      if (/size|responsetime|address/i.test(rest)) differs("its size, source address and response time are not kept");
      const count = /count (\d+)/i.exec(rest)?.[1];
      return { type: "ping", host: target, family: family && +family, count: count && Math.min(20, +count) };
    },
  ],
  [
    ".*",
    "failed ((?:.* )?(?:port(?:number)?|unix(?:socket)?|url) .*)",
    ([words = ""], { kind, target }, differs) =>
      connectionChecks(words, kind === "host" ? target : "localhost", differs),
  ],
  [
    ".*",
    "loadavg ?(?:(1|5|15) ?(?:min|m)? )?(core )?>=? ([\\d.]+)",
    ([minutes = "1", core, limit = ""]) => ({
      type: "load",
      period: `${minutes}m`,
      per_core: !!core,
      warn: +limit,
      fail: +limit,
    }),
  ],
  [
    "system",
    `cpu (?:(us|sy|wa|st)\\w* )?>=? ${PERCENT}`,
    ([part = "", limit]) => ({ type: "cpu", measure: CPU[part.toLowerCase()], ...percent(limit) }),
  ],
  [
    "system",
    `(mem|swap)(?:ory)? >=? ${PERCENT}`,
    ([what = "", limit]) => ({ type: /swap/i.test(what) ? "swap" : "memory", ...percent(limit) }),
  ],
  [
    "process",
    `(total ?)?cpu >=? ${PERCENT}`,
    ([total, limit = ""], { base }, differs) => {
      differs("the limit is a share of one core, so a process with many threads reaches it sooner");
      return { ...base, max_cpu: +limit, with_children: total ? true : undefined };
    },
  ],
  [
    "process",
    `(total ?)?mem(?:ory)? >=? (?:${PERCENT}|${SIZE})`,
    ([total, share, bytes], { base }, differs) => {
      const limit = share ? `${Math.round((totalmem() * +share) / 100 / 2 ** 20)} MB` : size(bytes);
      if (share) differs(`the limit is ${limit}, which is that share of this host's memory`);
      return { ...base, max_memory: limit, with_children: total ? true : undefined };
    },
  ],
  [
    "process",
    "child(?:ren)? (>=?) (\\d+)",
    ([operator = "", limit], { base }, differs) => {
      const file =
        typeof base?.pid_file === "string" ? base.pid_file : refuse("children are counted only by a pidfile");
      differs("pgrep counts the children, but not their children");
      const command = `pgrep -c -P "$(head -n 1 ${quoteWord(file)})"`;
      return { type: "shell-command", command, condition: `${OPPOSITE[operator]} ${limit}` };
    },
  ],
  [
    "filesystem",
    `(?:space|inodes?) (?:>=?|(free) <=?) ${PERCENT}`,
    ([free, limit = ""], { base }, differs) => {
      differs("the limit applies to both space and inodes");
      return { ...base, ...percent(free ? 100 - +limit : limit) };
    },
  ],
  ["filesystem", `space free <=? ${SIZE}`, ([bytes], { base }) => ({ ...base, min_free: size(bytes) })],
  [
    FILES,
    "(?:time(?:stamp)?|mtime|modif\\w+ time\\w*) >=? (\\d+) ?(?:(s)(?:econds?)?|(m)(?:inutes?)?|(h)(?:ours?)?|(d)ays?)?",
    ([count = "", ...units], { base }) => ({
      ...base,
      max_age_hours: +count * (HOURS[units.join("").toLowerCase() || "s"] ?? 1),
    }),
  ],
  [
    FILES,
    `size ([<>])=? ${SIZE}`,
    ([operator, bytes], { base }) => ({ ...base, [operator === ">" ? "max_size" : "min_size"]: size(bytes) }),
  ],
  [FILES, "size = 0 ?b?", (_, { base }) => ({ ...base, min_size: 1 })],
  [
    `${FILES}|filesystem`,
    "failed perm(?:ission)? (\\d+)",
    ([mode = ""], { target }) => ({ type: "file-watch", path: target, mode: mode.padStart(4, "0").slice(-4) }),
  ],
  [
    `${FILES}|filesystem`,
    "failed ([ug])id (\\S+)",
    ([which = "", name], { target }) => ({
      type: "file-watch",
      path: target,
      owner: (/g/i.test(which) ? ":" : "") + textOf(name),
    }),
  ],
  [
    "file",
    "failed (?:\\w+ )?checksum expect (\\S+)",
    ([word], { target }) => {
      const hash = textOf(word).toLowerCase();
      const command = `${hash.length === 32 ? "md5sum" : "sha1sum"} ${quoteWord(target)}`;
      return { type: "shell-command", command, condition: `contains:${hash}` };
    },
  ],
  [
    "file",
    "(?:failed|changed) (?:\\w+ )?checksum",
    (_, { base }, differs) => {
      differs("a change is told once, as news. The check stays ok, and runs no command");
      return { ...base, checksum: true };
    },
  ],
  [
    "file",
    "(?:content (!?)=|(not )?match(?:ing)?) (\\S+)",
    ([unlike, not, word], { target, ignore }) => {
      if (textOf(word).startsWith("/"))
        refuse("Monit may read the patterns from that file. Write a log check with them");
      const pattern = patternOf(word);
      const lines = unlike || not ? { ignore: [pattern, ...ignore] } : { match: pattern, ignore };
      return { type: "log", path: target, ...lines };
    },
  ],
  [
    "program",
    "status ([<>=!]+) (\\d+)",
    ([operator = "", code], { target, timeout }) => {
      const check = { type: "shell-command", command: target, timeout };
      if (code === "0" && /^(!=|>)$/.test(operator)) return check;
      return { ...check, command: `${target} >&2; echo $?`, condition: `${OPPOSITE[operator]} ${code}` };
    },
  ],
];

export function checksOfTest(words: string, subject: Subject, differs: Differs): Table[] {
  for (const [kinds, test, translate] of RULES) {
    const match = new RegExp(`^(?:${kinds})$`).test(subject.kind) && new RegExp(`^${test}$`, "i").exec(words);
    if (match) return [translate(match.slice(1), subject, differs)].flat();
  }
  return refuse("heartbeat has no such test. Use a command or a Nagios plugin");
}
