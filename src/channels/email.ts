import { renderMessage, renderTitle } from "../output/message.ts";
import { type Field, flag, list, optional, parsed, text, url } from "../schema/fields.ts";
import { host } from "../schema/host.ts";
import { trustKeys } from "../schema/trust.ts";
import { InputError } from "../text/errors.ts";
import { defineChannel } from "./channel-type.ts";
import { breakEncodedWords } from "./inert.ts";
import { sendMail } from "./smtp.ts";

/** Far below what mail servers take, and far more than anyone reads. */
const MOST_CHARACTERS = 200_000;

export const email = defineChannel({
  type: "email",
  audience: "personal",
  summary: "Plain-text mail, through an SMTP server",
  keys: {
    url: url("The server: smtp://host:587 (STARTTLS) or smtps://host:465.", ["smtp", "smtps"]),
    from: address('The sender, such as "heartbeat@example.org".'),
    to: list(address("The recipients.")),
    user: optional(text("The login, unless the URL has it.")),
    password: optional(text("Its password, unless the URL has it.")),
    ehlo_name: optional(host("The name to greet the server with. Default: this host's.")),
    ca_file: trustKeys.ca_file,
    insecure: optional(flag("Accept any certificate, and log in even without TLS.")),
  },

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
