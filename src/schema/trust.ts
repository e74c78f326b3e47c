/** The keys that say how to reach a server, and whom to trust there. They mean the same in every type that has them. */

import { type Conflict, flag, number, optional, parsed, refuse, text, type Values } from "./fields.ts";
import { host } from "./host.ts";

export const trustKeys = {
  ca_file: optional(text("A PEM file of the certificates to trust, in place of Node's and the system's.")),
  insecure: optional(flag("Accept any certificate, and outdated versions of TLS.")),
};

export const clientKeys = {
  cert_file: optional(text("A PEM file with the client certificate to show.")),
  key_file: optional(text("A PEM file with its private key. Default: cert_file.")),
  servername: optional(host("The name to ask for, and that the server's certificate must have.")),
};

export const family = optional(
  parsed(number("4 to connect by IPv4 only, 6 by IPv6 only."), (n) =>
    n === 4 || n === 6 ? n : refuse("must be 4 or 6"),
  ),
);

export function clientConflict({ cert_file, key_file }: Values<typeof clientKeys>): Conflict | undefined {
  return key_file && !cert_file ? { key: "key_file", message: '"key_file" needs "cert_file"' } : undefined;
}
