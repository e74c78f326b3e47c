/** A monitrc as a whole: its cycle, its mail, and the links between its services. */
import { hostname } from "node:os";
import { InputError } from "../../../text/errors.ts";
import { MINUTE, SECOND } from "../../../time/duration.ts";
import { addBlock, type Block, type Draft, differs, interval, leave, withoutVariables } from "../draft.ts";
import { readService } from "./service.ts";
import { readStatements, type Statement, textOf } from "./statements.ts";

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
    const port = value("port") || "25";
    const url = `${port === "465" ? "smtps" : "smtp"}://${value("mailserver")}:${port}`;
    const login = { user: value("username"), password: value("password") };
    const table = withoutVariables({ type: "email", url, ...login, from: sender.replace("$HOST", hostname()), to });
    const block = made.get(to) ?? addBlock(draft, "channels", `mail-${to.replace(/@.*/, "")}`, table, from);
    made.set(to, block);
    return [block];
  };
}
