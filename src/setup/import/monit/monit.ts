/** A monitrc: its cycle, its mail, and its services with their tests, actions and links. */
import { hostname } from "node:os";
import { refuse } from "../../../schema/fields.ts";
import { InputError } from "../../../text/errors.ts";
import type { Table } from "../../../text/json.ts";
import { quoteWord } from "../../../text/shell.ts";
import { MINUTE, SECOND } from "../../../time/duration.ts";
import {
  addBlock,
  attempt,
  type Block,
  type Draft,
  differs,
  duration,
  interval,
  leave,
  type Origin,
  smtpUrl,
} from "../draft.ts";
import { patternOf, readStatements, type Statement, textOf } from "./statements.ts";
import { checksOfTest, type Subject } from "./tests.ts";

export function importMonit(draft: Draft, file: string): void {
  const settings: Statement[] = [];
  const checks: { head: Statement; body: Statement[] }[] = [];
  for (const statement of readStatements(draft, file)) {
    const { words, from } = statement;
    if (/^set /i.test(words)) settings.push(statement);
    else if (/^check /i.test(words)) checks.push({ head: statement, body: [] });
    else if (checks.length > 0) checks.at(-1)?.body.push(statement);
    else throw new InputError(`${from.file}:${from.line}: expected "set", "check" or "include". Is this a monitrc?`);
  }

  let cycle = MINUTE;
  const recipients: Statement[] = [];
  for (const { words, from } of settings) {
    const seconds = /^set daemon (\d+)/i.exec(words)?.[1];
    if (seconds) {
      cycle = Number(seconds) * SECOND || MINUTE;
      interval(draft, from, cycle);
      if (cycle > MINUTE)
        differs(draft, from, 'a failing check runs every minute, so "for N cycles" is reached sooner');
      if (/delay/i.test(words)) differs(draft, from, "there is no start delay");
    } else if (/^set alert /i.test(words)) recipients.push({ words: words.slice(4), from });
    else if (/^set mail-format/i.test(words)) differs(draft, from, "only its sender is kept");
    else if (!/^set mailserver /i.test(words))
      leave(draft, { ...from, text: words.split(" ", 2).join(" ") }, "it is a setting of Monit's own");
  }

  const mailTo = mailChannels(draft, settings);
  const everyone = recipients.flatMap(mailTo);
  const services = checks.map(({ head, body }) => readService(draft, head, body, cycle));
  const routes = services.some(({ links }) => links.some(({ words }) => /^(no)?alert/i.test(words)));
  const byName = new Map(services.map((service) => [service.name.toLowerCase(), service]));
  for (const { blocks, links } of services) {
    let channels = everyone;
    for (const link of links) {
      const [first = "", ...names] = link.words.split(" ").map(textOf);
      if (/^alert/i.test(first)) channels = [...channels, ...mailTo(link)];
      else if (/^noalert/i.test(first)) channels = channels.filter(({ table }) => table.to !== names[0]);
      else {
        const others = names.map((name) => byName.get(name.toLowerCase())?.blocks[0]);
        const known = others.flatMap((other) => other ?? []);
        for (const block of blocks) block.dependsOn = [...(block.dependsOn ?? []), ...known];
        if (known.length < others.length) leave(draft, link.from, "it names a service that has no check here");
        else differs(draft, link.from, "it holds alerts and restarts, but restarts nothing along with the other");
      }
    }
    if (routes) for (const block of blocks) block.channels = channels;
  }
}

/** Gives the channel for an `alert ADDRESS`, and makes it the first time. */
function mailChannels(draft: Draft, settings: Statement[]): (alert: Statement) => Block[] {
  const server = settings.findLast(({ words }) => /^set mailserver /i.test(words));
  const format = textOf(settings.findLast(({ words }) => /^set mail-format/i.test(words))?.words.split(" ")[2]);
  const sender = /from:.*?([^\s<]+@[^\s>]+)/i.exec(format)?.[1] ?? "heartbeat@$HOST";
  const value = (key: string): string => textOf(new RegExp(` ${key} (\\S+)`, "i").exec(server?.words ?? "")?.[1]);
  if (server?.from.text.includes(",")) differs(draft, server.from, "only the first server is used");
  const made = new Map<string, Block>();
  return ({ words, from }) => {
    if (!server) {
      leave(draft, from, 'there is no "set mailserver"');
      return [];
    }
    const [, to = "", ...filters] = words.split(" ").map(textOf);
    if (filters.length > 0) differs(draft, from, "it gets every kind of alert, and heartbeat's own reminders");
    const url = smtpUrl(value("mailserver"), value("port") || "25");
    const login = { user: value("username"), password: value("password") };
    const table = { type: "email", url, ...login, from: sender.replace("$HOST", hostname()), to };
    const block =
      made.get(to) ?? addBlock(draft, { kind: "channels", name: `mail-${to.replace(/@.*/, "")}`, table, from });
    made.set(to, block);
    return [block];
  };
}

interface Service {
  name: string;
  /** The first is the one that others depend on. */
  blocks: Block[];
  /** What concerns other services, or channels. */
  links: Statement[];
}

const HEAD = /^check (\w+) (\S+)(?: (pidfile|path|matching|match|address|interface)(?= ))?(?: =)?(?: (\S+))?(.*)$/i;
/** Without noise words, "> 8 for 4 cycles" looks like "8 times within 4 cycles". The word before tells them apart. */
const TAKES_A_NUMBER = "[<>=]|\\b(?:port|portnumber|status|count|retry|[ug]id|perm|permission|version|timeout)";
const TEST = new RegExp(
  `^if (.*?)(?:(?<!${TAKES_A_NUMBER}) (\\d+)(?: (\\d+))? cycles?)? then (\\w+)(.*?)( else .*)?$`,
  "i",
);
const EXISTS = /^(not exists?|nonexists?|(exists?))$/i;

/** Monit splits a command into words and runs it without a shell. */
function commandOf(words: string): string {
  const written = /"\S*/.exec(words)?.[0] ?? words.trim().split(" ")[0];
  const args = [...textOf(written).matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([all, a, b]) => a ?? b ?? all);
  const [user, group] = [/ uid (\S+)/i, / gid (\S+)/i].map((key) => textOf(key.exec(words)?.[1]));
  const runAs = user || group ? ["/usr/sbin/runuser", "-u", user || "root", ...(group ? ["-g", group] : []), "--"] : [];
  return [...runAs, ...args].map(quoteWord).join(" ");
}

function secondsIn(words: string): number | undefined {
  const seconds = / timeout (\d+)/i.exec(words)?.[1];
  return seconds ? Number(seconds) : undefined;
}

function subjectOf(kind: string, how: string, word: string, rest: string): Subject {
  const target = textOf(word);
  const subject = { kind, target, ignore: [] };
  if (kind === "program") return { ...subject, target: commandOf(word + rest), timeout: secondsIn(rest) ?? 300 };
  if (kind === "filesystem")
    return { ...subject, base: { type: "disk", path: target, warn_percent: 100, fail_percent: 100 } };
  if (/^(file|directory|fifo)$/.test(kind)) return { ...subject, base: { type: "file-watch", path: target } };
  if (kind !== "process") return subject;
  const which = /^match/i.test(how) ? { pattern: patternOf(word) } : { pid_file: target };
  return { ...subject, base: { type: "process", ...which } };
}

function readService(draft: Draft, head: Statement, body: Statement[], cycle: number): Service {
  const [, type = "", word, how = "", target = "", rest = ""] = HEAD.exec(head.words) ?? [];
  const kind = type.toLowerCase().replace("device", "filesystem");
  const name = textOf(word).replace("$HOST", "system");
  const subject = subjectOf(kind, how, target, rest);
  if (kind !== "program" && rest) leave(draft, head.from, `"${textOf(rest.trim())}" is not understood`);
  const programs = new Map<string, string>();
  const [tests, links]: [Statement[], Statement[]] = [[], []];
  let when: Table = { every: duration(cycle) };
  let limit: { from: Origin; text: string } | undefined;
  let [isPassive, seconds, group] = [false, 0, ""];

  for (const statement of body) {
    const { words, from } = statement;
    const [first = "", second = ""] = words.split(" ");
    const restarts = /^if (\d+) restarts? (\d+) cycles? then (\w+)/i.exec(words);
    if (restarts) {
      limit = { from, text: `${restarts[1]} in ${duration(Number(restarts[2]) * cycle)}` };
      const action = /exec/i.test(restarts[3] ?? "") ? ", and runs no command" : "";
      differs(draft, from, `at the limit heartbeat alerts and pauses the restarts, but goes on checking${action}`);
    } else if (/^if /i.test(words)) tests.push(statement);
    else if (/^(start|stop|restart) /i.test(words)) {
      programs.set(first.toLowerCase(), commandOf(words.replace(/^\w+( =)?/, "")));
      seconds += secondsIn(words) ?? 30;
    } else if (/^(depends?|alert|noalert) /i.test(words)) links.push(statement);
    else if (/^group \S+$/i.test(words)) group ||= textOf(second);
    else if (/^mode (active|passive|manual)$/i.test(words)) isPassive = !/active/i.test(second);
    else if (/^ignore (content =|match\w*) \S+$/i.test(words)) subject.ignore.push(patternOf(words.split(" ").at(-1)));
    else if (/^every \d+ cycles?$/i.test(words)) when = { every: duration(Number(second) * cycle) };
    else if (/^every "\S+$/i.test(words)) when = { schedule: textOf(second) };
    else leave(draft, from, "heartbeat has no such setting");
  }

  const [start, stop] = [programs.get("start"), programs.get("stop")];
  const restart = programs.get("restart") ?? (start && [stop, start].filter(Boolean).join("; "));
  const on_fail_timeout = seconds > 120 ? duration(seconds * SECOND) : undefined;
  const acting = (on_fail?: string): Table => (on_fail ? { on_fail, on_fail_limit: limit?.text, on_fail_timeout } : {});
  const actionOf = (action: string, args: string, from: Origin): Table => {
    if (action === "exec") return acting(commandOf(args));
    if (/^(unmonitor|timeout)$/.test(action)) differs(draft, from, "heartbeat alerts, and goes on checking");
    return isPassive ? {} : acting({ restart, start, stop }[action]);
  };

  const found: { label: string; check: Table; policy: Table; from: Origin }[] = [];
  const { base: check } = subject;
  const base = check && { label: "", check, policy: actionOf("restart", "", head.from), from: head.from };
  if (base) found.push(base);
  for (const { words, from } of tests) {
    attempt(draft, from, () => {
      const [, test = "", count, cycles, action = "", args = "", otherwise] =
        TEST.exec(words) ?? refuse('it is not understood: expected "if … then …"');
      const failAfter = cycles && cycles !== count ? `${count} of ${cycles}` : count && Number(count);
      const exists = EXISTS.exec(test);
      const checks = base && exists ? [] : checksOfTest(test, subject, (reason) => differs(draft, from, reason));
      const policy = { fail_after: failAfter, ...actionOf(action.toLowerCase(), args, from) };
      if (base && exists) base.policy = { ...policy, invert: exists[2] ? true : undefined };
      if (/exec|start|stop/i.test(otherwise ?? "")) differs(draft, from, "nothing is run on recovery");
      if (/ repeat/i.test(args)) differs(draft, from, "the command is repeated within on_fail_limit");
      const label = /port \d+|[a-z]{3,}/i.exec(test.replace(/^(failed|changed) (host \S+ )?/i, ""))?.[0] ?? "test";
      for (const check of checks) found.push({ label: label.toLowerCase(), check, policy, from });
    });
  }
  if (found.length === 0) leave(draft, head.from, "it has no test that heartbeat can do");
  const restarting = found.filter(({ policy }) => policy.on_fail);
  if (restart && restarting.length === 0 && !isPassive) leave(draft, head.from, "no test runs its start program");
  if (limit && restarting.length > 1) differs(draft, limit.from, "each of its checks counts its own restarts");
  if (!limit && restarting[0])
    differs(draft, restarting[0].from, "its command runs at most 3 times an hour: see on_fail_limit");

  const blocks = found.map(({ label, check, policy, from }) => {
    const own = label && found.length > 1 ? `${name}-${label}` : name;
    return addBlock(draft, { kind: "checks", name: own, table: { ...check, ...when, ...policy }, from, group });
  });
  // When the thing is gone, that is one alert and one restart.
  if (base && !base.policy.invert) for (const block of blocks.slice(1)) block.dependsOn = blocks.slice(0, 1);
  return { name, blocks, links };
}
