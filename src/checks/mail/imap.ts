import { text as readAll } from "node:stream/consumers";
import type {
  ImapFlow,
  ImapFlowError,
  ImapFlowOptions,
  MailboxObject,
  MessageEnvelopeObject,
  MessageStructureObject,
} from "imapflow";
import * as v from "valibot";
import { withoutBrackets } from "../../schema/host.ts";
import { prepareNet } from "../../system/net.ts";
import { describeNetworkError } from "../../system/network-errors.ts";
import { loadTls } from "../../system/tls.ts";
import type { Trust } from "../../system/trust.ts";
import { LIMITS } from "../../text/limits.ts";
import { isThisHost, loginIn } from "../../text/url.ts";
import {
  addPreviews,
  type Body,
  type Email,
  type MailKeys,
  type MailReading,
  MOST_AT_ONCE,
  MOST_BODY_BYTES,
  type Provider,
  sendersOf,
} from "./provider.ts";

const Position = v.object({ validity: v.string(), next: v.pipe(v.number(), v.integer(), v.minValue(1)) });

type Arrival = Email & { uid: number };

export const readImap: Provider = async (check, position, context) => {
  const { trust, signal, excerpt } = context;
  const url = new URL(check.url ?? "");
  const folder = check.mailbox ?? (decodeURIComponent(url.pathname.slice(1)) || "INBOX");
  const options = await optionsFor(url, check, trust);
  const { ImapFlow } = await import("imapflow");
  await prepareNet();
  signal.throwIfAborted();
  const client = new ImapFlow(options);
  // The command in flight rejects too. Unheard, the event would end the process.
  client.on("error", () => {});
  signal.addEventListener("abort", () => client.close());
  try {
    await client.connect();
    // Read-only is EXAMINE, which changes no flag.
    const reading = await readSince(position, await client.mailboxOpen(folder, { readOnly: true }), client);
    await addPreviews(reading.arrivals ?? [], check, context, ({ uid }) => readBody(uid, client));
    await client.logout();
    return reading;
  } catch (error) {
    throw new Error(`${url.host}: ${excerpt(describeImapError(error as ImapFlowError, folder, trust))}`);
  }
};

async function optionsFor(url: URL, { user, password }: MailKeys, trust: Trust): Promise<ImapFlowOptions> {
  const login = loginIn(url);
  const secure = url.protocol === "imaps:";
  const mayBeClear = !secure && (trust.insecure || (isThisHost(url) && !trust.caFile));
  return {
    host: withoutBrackets(url.hostname),
    port: Number(url.port || (secure ? 993 : 143)),
    secure,
    // Left alone, imapflow logs in unencrypted whenever STARTTLS is not offered, which anyone on the way can arrange.
    doSTARTTLS: secure || mayBeClear ? undefined : true,
    tls: (await loadTls({ ...trust, insecure: trust.insecure || mayBeClear })).options,
    auth: { user: user ?? login.user, pass: password ?? login.password },
    clientInfo: { name: "heartbeat" },
    logger: false,
    disableAutoIdle: true,
    disableCompression: true,
    maxResponseSize: LIMITS.body.bytes,
  };
}

async function readSince(last: unknown, mailbox: MailboxObject, client: ImapFlow): Promise<MailReading<Arrival>> {
  const validity = `${mailbox.uidValidity}`;
  // Old servers do not say which UID comes next.
  const end = mailbox.uidNext || ((await searchUids("*", mailbox, client)).at(-1) ?? 0) + 1;
  // UIDs mean nothing under another UIDVALIDITY, nor once the server has gone back to lower ones.
  const wentBack = (next: number): boolean => mailbox.uidNext < next;
  if (!v.is(Position, last) || last.validity !== validity || wentBack(last.next)) {
    return { position: { validity, next: end } };
  }

  // "n:*" includes the newest message even when its UID is below n.
  const found = end > last.next ? await searchUids(`${last.next}:*`, mailbox, client) : [];
  const uids = found.filter((uid) => uid >= last.next && uid < end);
  const next = uids[MOST_AT_ONCE] ?? Math.max(end, last.next);
  const range = `${uids[0]}:${next - 1}`;
  const rows = uids.length > 0 ? await client.fetchAll(range, { envelope: true }, { uid: true }) : [];
  // The server may add rows of its own, about flags that another client changed.
  const arrivals = rows.flatMap(({ envelope, uid }) => (envelope ? [{ ...emailOf(envelope), uid }] : []));
  return { arrivals, position: { validity, next } };
}

async function searchUids(range: string, mailbox: MailboxObject, client: ImapFlow): Promise<number[]> {
  const uids = mailbox.exists === 0 ? [] : await client.search({ uid: range }, { uid: true });
  // imapflow reports a failed search as `false`, which must not pass for an empty one.
  if (!uids) throw new Error("the search for new mail failed");
  return uids;
}

async function readBody(uid: number, client: ImapFlow): Promise<Body> {
  const message = await client.fetchOne(`${uid}`, { bodyStructure: true }, { uid: true });
  if (!message) throw new Error("the mail has gone");
  const parts = [message.bodyStructure ?? []].flat().flatMap(inlineParts);
  const read = async (wanted: string): Promise<string> => {
    const found = parts.find(({ type }) => type === wanted);
    if (!found) return "";
    // imapflow asks for BODY.PEEK, and undoes the transfer encoding and the charset.
    const { content } = await client.download(`${uid}`, found.part ?? "1", { uid: true, maxBytes: MOST_BODY_BYTES });
    if (!content) throw new Error("the mail has gone");
    return readAll(content);
  };
  const text = await read("text/plain");
  return text.trim() ? { text } : { html: await read("text/html") };
}

function inlineParts(part: MessageStructureObject): MessageStructureObject[] {
  if (part.disposition === "attachment") return [];
  return part.type.startsWith("multipart/") ? (part.childNodes ?? []).flatMap(inlineParts) : [part];
}

function emailOf({ from = [], subject = "" }: MessageEnvelopeObject): Email {
  return { ...sendersOf(from), subject };
}

function describeImapError(error: ImapFlowError, folder: string, trust: Trust): string {
  const words = error.responseText ?? describeNetworkError(error, { trust });
  if (error.authenticationFailed) return `the login was refused: ${words}`;
  if (error.mailboxMissing) return `there is no mailbox "${folder}"`;
  if (error.tlsFailed) return `the password was not sent, since TLS could not be started: ${words}`;
  return words;
}
