import { choice, flag, list, number, optional, parsed, text, url, type Values } from "../../schema/fields.ts";
import { trustKeys } from "../../schema/trust.ts";
import { InputError } from "../../text/errors.ts";
import { holdsAny } from "../../text/text.ts";
import type { ProbeContext } from "../check-type.ts";

export const mailKeys = {
  provider: optional(choice(["imap", "agentmail", "maildir"], "How the mailbox is reached."), "imap"),
  url: optional(
    parsed(
      url("The IMAP server, or another address for AgentMail's API.", ["imaps", "imap", "https", "http"]),
      decodable,
    ),
  ),
  user: optional(text("The IMAP user.")),
  password: optional(text("The IMAP password.")),
  mailbox: optional(text('The IMAP folder. Default: "INBOX".')),
  api_key: optional(text("The AgentMail key.")),
  inbox: optional(text("The AgentMail inbox's id, which is its address.")),
  path: optional(text("The Maildir: the folder that holds new/ and cur/.")),
  from: optional(
    list(text("Only mail whose sender contains this text, or one of a list. With an @, its address must.")),
  ),
  subject: optional(list(text("Only mail whose subject contains this text, or one of a list."))),
  preview: optional(number("How many characters of each mail's text to add.", { max: 10_000, whole: true })),
  ca_file: trustKeys.ca_file,
  insecure: optional(flag("Accept any certificate, or a server with no TLS. Others may then read the password.")),
};

export type MailKeys = Values<typeof mailKeys>;

/** A longer backlog is read over several runs, since a probe that runs out of time gets nowhere. */
export const MOST_AT_ONCE = 2000;
/** Styles may fill the first tens of kilobytes of an HTML body. */
export const MOST_BODY_BYTES = 256 * 1024;

export interface Email {
  from: string;
  /** Those in `from`, without the names. Absent where the provider gives only the text. */
  addresses?: string[];
  /** No filter can judge it, so it is told. */
  isUnreadable?: boolean;
  subject: string;
  /** The start of its text, on one line and redacted. */
  text?: string;
}

export interface MailReading<E extends Email = Email> {
  /** Oldest first. Absent when there was no position to count from, so that this reading is only a baseline. */
  arrivals?: E[];
  /** JSON from which the next reading goes on. */
  position: unknown;
}

/** `position` is what the last reading of this mailbox gave, if any. It has been on disk: validate it. */
export type Provider = (check: MailKeys, position: unknown, context: ProbeContext) => Promise<MailReading>;

/** Anyone can write another's address into their display name, so an address must be found outside that. */
export function isWanted({ from, addresses, subject, isUnreadable }: Email, check: MailKeys): boolean {
  const address = addresses?.join(" ") ?? /<([^<>]*)>\s*$/.exec(from)?.[1] ?? from;
  const isSender = (phrase: string): boolean =>
    holdsAny(from, [phrase]) && holdsAny(address, phrase.match(/[^\s<>"]*@[^\s<>"]*/g) ?? []);
  return isUnreadable || ((!check.from?.length || check.from.some(isSender)) && holdsAny(subject, check.subject));
}

export function sendersOf(senders: { name?: string; address?: string }[]): Pick<Email, "from" | "addresses"> {
  const named = senders.map(({ name, address }) => (name && address ? `${name} <${address}>` : name || address));
  return { from: named.join(", "), addresses: senders.flatMap(({ address }) => address || []) };
}

function decodable(address: string): string {
  try {
    decodeURIComponent(address);
    return address;
  } catch {
    throw new InputError('must spell a "%" as "%25"');
  }
}

export interface Body {
  text?: string;
  html?: string;
}

/** A flood of mail must still be read before the deadline, and fit into one prompt. */
const MOST = { bodies: 50, characters: 30_000 };

/** Gives the newest of the wanted mails their `text`. One body that cannot be read must not hold up the mailbox. */
export async function addPreviews<E extends Email>(
  emails: E[],
  check: MailKeys,
  { excerpt, signal }: ProbeContext,
  readBody: (email: E) => Promise<Body>,
): Promise<void> {
  const { preview } = check;
  if (!preview) return;
  const count = Math.min(MOST.bodies, Math.floor(MOST.characters / preview));
  for (const email of emails.filter((email) => isWanted(email, check)).slice(-count)) {
    try {
      email.text = excerpt(await textOf(await readBody(email)), preview) || "(no text)";
    } catch {
      signal.throwIfAborted();
      email.text = "(its text could not be read)";
    }
  }
}

/** Newsletters fill their first line with these, to blank the preview in mail programs. */
const PADDING = /(?:[\u200b\u200c\u00ad\ufeff]|\u034f)(?=[\s\u200b\u200c\u00ad\ufeff]|\u034f|$)/g;

async function textOf({ text = "", html = "" }: Body): Promise<string> {
  if (text.trim() || !html) return text.replace(PADDING, "");
  const { convert } = await import("html-to-text");
  const selectors = [
    { selector: "a", options: { ignoreHref: true } },
    { selector: "img", format: "skip" },
    ...["td", "th", "h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, format: "block" })),
  ];
  return convert(html, { wordwrap: false, selectors, limits: { maxDepth: 200 } }).replace(PADDING, "");
}
