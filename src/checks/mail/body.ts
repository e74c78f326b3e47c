/** The text of mails, for `preview`. */
import type { ProbeContext } from "../check-type.ts";
import { type Email, isWanted, type MailKeys } from "./provider.ts";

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
