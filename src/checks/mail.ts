import type { Conflict } from "../schema/fields.ts";
import { isTable } from "../text/json.ts";
import { fingerprint, plural } from "../text/text.ts";
import { isThisHost } from "../text/url.ts";
import { MINUTE } from "../time/duration.ts";
import { defineCheck } from "./check-type.ts";
import { type Email, isWanted, type MailKeys, mailKeys } from "./mail/provider.ts";

const PROVIDERS = {
  imap: {
    keys: ["user", "password", "mailbox"],
    conflict: imapConflict,
    load: async () => (await import("./mail/imap.ts")).readImap,
  },
  agentmail: {
    keys: ["api_key", "inbox"],
    conflict: agentMailConflict,
    load: async () => (await import("./mail/agentmail.ts")).readAgentMail,
  },
  maildir: {
    keys: ["path"],
    conflict: maildirConflict,
    load: async () => (await import("./mail/maildir.ts")).readMaildir,
  },
} as const;

const MOST_NAMED = 10;

const LOST_PLACE =
  "lost its place in the mailbox, which may have been renumbered, and took a new baseline; look there for mail that came since the last check";

export const mail = defineCheck({
  type: "mail",
  isPersonal: true,
  summary: "Reports new mail, without marking it as read",
  pool: "network",
  timeout: MINUTE,
  makesNews: () => true,
  keys: mailKeys,

  conflict(check) {
    for (const [other, { keys }] of Object.entries(PROVIDERS)) {
      const key = other !== check.provider && keys.find((key) => check[key] !== undefined);
      if (key) return { key, message: `"${key}" needs provider = "${other}"` };
    }
    return PROVIDERS[check.provider].conflict(check);
  },

  async probe(check, context) {
    const { memo: last, excerpt } = context;
    const mailbox = identify(check);
    const read = await PROVIDERS[check.provider].load();
    const position = isTable(last) && last.mailbox === mailbox ? last.position : undefined;
    const reading = await read(check, position, context);
    const quiet = { status: "ok", value: "", memo: { mailbox, position: reading.position } } as const;
    if (!reading.arrivals && position !== undefined)
      return { ...quiet, message: LOST_PLACE, news: LOST_PLACE, value: LOST_PLACE };
    if (!reading.arrivals) return { ...quiet, message: "took a baseline; mail that arrives after it is news" };

    const wanted = reading.arrivals.filter((email) => isWanted(email, check));
    if (wanted.length === 0) return { ...quiet, message: "no new mail" };
    const all = wanted.map(({ from, subject, text }) => ({
      from: excerpt(from, 80),
      subject: excerpt(subject, 100),
      text,
    }));
    const emails = all.slice(-MOST_NAMED);
    const message = plural(all.length, "new email");
    const [opening, between] = check.preview ? ["\n", "\n"] : [" ", "; "];
    const list = (named: Email[]): string => `${message}:${opening}${named.map(describeEmail).join(between)}`;
    const rest = all.length > emails.length ? `${between}and ${all.length - emails.length} earlier` : "";
    // People get a short notice, but a trigger or an agent must see every mail that it passes judgement on.
    return { ...quiet, message, news: list(emails) + rest, value: list(all), details: { count: all.length, emails } };
  },
});

/** A position means nothing in another mailbox. A new password or filter leaves the mailbox the same. */
function identify({ provider, url, user, mailbox = "INBOX", inbox, path }: MailKeys): string {
  if (path !== undefined) return fingerprint(path);
  const address = url === undefined ? undefined : new URL(url);
  const folder = address?.pathname.slice(1);
  return fingerprint(JSON.stringify([provider, address?.host, user ?? address?.username, folder, mailbox, inbox]));
}

function describeEmail({ from, subject, text }: Email): string {
  const heading = `${subject ? `"${subject}"` : "(no subject)"} from ${from || "an unknown sender"}`;
  return text === undefined ? heading : `${heading}\n  ${text}`;
}

function imapConflict({ url = "", user, password, mailbox }: MailKeys): Conflict | undefined {
  if (!/^imaps?:\/\/[^/]/i.test(url))
    return { key: "url", message: 'IMAP needs a "url" such as "imaps://mail.example.com"' };
  const address = new URL(url);
  if (!user && !address.username) return { key: "user", message: 'IMAP needs a "user"' };
  if (!password && !address.password) return { key: "password", message: 'IMAP needs a "password"' };
  if (mailbox && address.pathname.length > 1) return { key: "mailbox", message: '"url" names a mailbox already' };
  return undefined;
}

function maildirConflict({ path, url }: MailKeys): Conflict | undefined {
  if (!path) return { key: "path", message: 'a Maildir needs a "path", such as "~/Maildir"' };
  return url === undefined ? undefined : { key: "url", message: 'a Maildir has a "path", and no "url"' };
}

function agentMailConflict({ url, api_key, inbox, insecure }: MailKeys): Conflict | undefined {
  if (!api_key) return { key: "api_key", message: 'AgentMail needs an "api_key"' };
  if (!inbox) return { key: "inbox", message: 'AgentMail needs an "inbox"' };
  if (url === undefined || /^https:/i.test(url)) return undefined;
  if (/^http:/i.test(url) && (insecure || isThisHost(new URL(url)))) return undefined;
  return { key: "url", message: 'AgentMail needs a "url" that starts with https://, so that the key is encrypted' };
}
