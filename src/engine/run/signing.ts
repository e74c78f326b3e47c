/** The body of a button. Anyone who can read the alert sees it, so it holds nothing but what it may do. */

import { createHmac, timingSafeEqual } from "node:crypto";
import type { Config } from "../../core/model/config.ts";
import type { Ticket } from "../../core/model/reply.ts";

interface Button {
  words: string;
  ticket: Ticket;
}

type Signer = Pick<Config, "host" | "path">;

export function signButton(key: string, signer: Signer, button: Button): string {
  const { channel, first, last, at, about } = button.ticket;
  const text = JSON.stringify([button.words, channel, first, last, at, about]);
  return `${text} ${signature(key, signer, text)}`;
}

/** Nothing is parsed before the signature is found to be ours. */
export function readButton(key: string, signer: Signer, body: string): Button | undefined {
  const space = body.lastIndexOf(" ");
  const text = body.slice(0, space);
  const [given, right] = [Buffer.from(body.slice(space + 1)), Buffer.from(signature(key, signer, text))];
  if (given.length !== right.length || !timingSafeEqual(given, right)) return undefined;
  const [words, channel, first, last, at, about] = JSON.parse(text);
  return { words, ticket: { channel, first, last, at, about } };
}

function signature(key: string, { host, path }: Signer, text: string): string {
  return createHmac("sha256", key)
    .update(JSON.stringify([host, path, text]))
    .digest("hex")
    .slice(0, 32);
}
