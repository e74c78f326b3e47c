import { once } from "node:events";
import { hostname } from "node:os";
import type { NodemailerError, SendMailOptions, SMTPTransportOptions } from "nodemailer";
import { renderMessage, renderTitle } from "../output/message.ts";
import { type Field, flag, list, optional, parsed, text, url, type Values } from "../schema/fields.ts";
import { formatEndpoint, host, withoutBrackets } from "../schema/host.ts";
import { trustKeys } from "../schema/trust.ts";
import { prepareNet } from "../system/net.ts";
import { describeNetworkError } from "../system/network-errors.ts";
import { redactor } from "../system/redact.ts";
import { loadTls } from "../system/tls.ts";
import type { Trust } from "../system/trust.ts";
import { InputError } from "../text/errors.ts";
import { isThisHost, loginIn } from "../text/url.ts";
import { defineChannel, Refusal, type SendAttempt } from "./channel-type.ts";
import { breakEncodedWords } from "./inert.ts";

/** Far below what mail servers take, and far more than anyone reads. */
const MOST_CHARACTERS = 200_000;

const keys = {
  url: url("The server: smtp://host:587 (STARTTLS) or smtps://host:465.", ["smtp", "smtps"]),
  from: address('The sender, such as "heartbeat@example.org".'),
  to: list(address("The recipients.")),
  user: optional(text("The login, unless the URL has it.")),
  password: optional(text("Its password, unless the URL has it.")),
  ehlo_name: optional(host("The name to greet the server with. Default: this host's.")),
  ca_file: trustKeys.ca_file,
  insecure: optional(flag("Accept any certificate, and log in even without TLS.")),
};

export const email = defineChannel({
  type: "email",
  audience: "personal",
  summary: "Plain-text mail, through an SMTP server",
  keys,

  conflict({ url, to, user, password }) {
    const server = new URL(url);
    if (to.length === 0) return { key: "to", message: 'it needs at least one address in "to"' };
    // A password with a bare "/", "?" or "#" also ends up here.
    if (!server.hostname || server.pathname.length > 1 || server.search || server.hash)
      return { key: "url", message: '"url" must end with the host or port; a login can go in "user" and "password"' };
    if (Boolean(user ?? server.username) === Boolean(password ?? server.password)) return undefined;
    return { key: password ? "password" : "user", message: 'a login needs both "user" and "password"' };
  },

  async send({ from, to, ...server }, message, attempt) {
    const mail = {
      from,
      to,
      subject: breakEncodedWords(renderTitle(message)),
      text: `${renderMessage(message, { fits: (text) => text.length <= MOST_CHARACTERS })}\n`,
      // Keeps out-of-office replies away (RFC 3834).
      headers: { "Auto-Submitted": "auto-generated" },
    };
    await sendMail(mail, server, attempt);
  },
});

function address(description: string): Field<string> {
  return parsed(text(description), (value) => {
    if (!/^.*[^\s@]@[^\s@].*$/.test(value)) throw new InputError('must be an address, such as "ops@example.org"');
    return value;
  });
}

type MailServer = Omit<Values<typeof keys>, "from" | "to">;

/** Hands over one mail. It counts as sent once one recipient is accepted, who would get it again on every retry. */
async function sendMail(
  mail: SendMailOptions & { from: string },
  server: MailServer,
  attempt: SendAttempt,
): Promise<void> {
  const { signal, waitingFor } = attempt;
  const { connect } = await prepareNet();
  const { createTransport } = await import("nodemailer");
  const options = await transportOptions(server, attempt.trust);
  const redact = redactor([options.auth?.pass ?? ""]);
  const endpoint = formatEndpoint(options.host, options.port);
  let isHandedOver = false;
  try {
    waitingFor(() => `a connection to ${endpoint}`);
    // nodemailer itself would ask DNS before /etc/hosts, and wait a minute for an address that is dead.
    const connection = connect({ host: options.host, port: options.port, signal }).on("error", () => {});
    await once(connection, "connect");
    const hint = (): string => (connection.bytesRead || options.secure ? "" : "; if it starts with TLS, use smtps://");
    waitingFor(() => `${endpoint} to answer${hint()}`);
    const transport = createTransport({ ...options, connection, name: server.ehlo_name ?? ownName(mail.from) });
    transport.use("stream", ({ message }, next) => {
      message.processFunc((text) => text.once("end", () => (isHandedOver = true)));
      next();
    });
    const { rejected } = await transport.sendMail({ ...mail, signal });
    if (rejected.length > 0) attempt.warn(`the server refused ${rejected.join(", ")}`);
  } catch (error) {
    const { responseCode = 0 } = error as NodemailerError;
    const words = describeNetworkError(error, { trust: attempt.trust, name: options.host });
    const cause = `${new URL(server.url).host}: ${redact(words)}`;
    if (isHandedOver && responseCode === 0) throw new Error(`${cause}; the mail may have arrived`);
    // In SMTP it is 5xx that is final, and 4xx that passes.
    throw new Refusal(cause, { permanent: responseCode >= 500, objection: responseCode === 552 ? "size" : undefined });
  }
}

/** Many servers refuse a greeting that is no full domain name, and most hosts have a short one. */
function ownName(sender: string): string {
  const name = hostname();
  return name.includes(".") ? name : `${name}.${/@([\w.-]+)>?$/.exec(sender)?.[1] ?? "localdomain"}`;
}

async function transportOptions(
  server: MailServer,
  trust: Trust,
): Promise<SMTPTransportOptions & { host: string; port: number }> {
  const url = new URL(server.url);
  const login = loginIn(url);
  const { user = login.user, password = login.password } = server;
  const secure = url.protocol === "smtps:" || url.port === "465";
  // A local relay mostly has a self-signed certificate or none, and nobody can listen in on the way to it.
  const trusting = server.insecure ?? (!trust.caFile && isThisHost(url));
  const plainPort = user ? 587 : 25;
  return {
    host: withoutBrackets(url.hostname),
    port: Number(url.port) || (secure ? 465 : plainPort),
    secure,
    auth: user ? { user, pass: password } : undefined,
    // Otherwise the password goes out in the clear to whoever strips STARTTLS from the server's greeting.
    requireTLS: user !== "" && !trusting,
    // Postfix offers STARTTLS even when it cannot read its certificate, and then refuses it.
    opportunisticTLS: trusting,
    tls: (await loadTls({ ...trust, insecure: trusting })).options,
    // A server that has stopped answering would not answer a polite close either, and would keep the run alive.
    socketCloseTimeout: 0,
  };
}
