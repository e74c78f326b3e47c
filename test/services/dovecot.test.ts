import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { tlsExpiry } from "../../src/checks/tls-expiry.ts";
import { authority } from "../support/authority.ts";
import { scratchFolder, scratchHome } from "../support/home.ts";
import { watchMail } from "../support/mail.ts";
import { probe } from "../support/probe.ts";
import { daemon, freePort, receiver } from "../support/servers.ts";

const PASSWORD = 'pä"ss\\word';

async function dovecot() {
  const folder = scratchFolder();
  const ca = await authority();
  const { file, keyFile } = await ca.issue({ hosts: ["127.0.0.1", "127.0.0.2"] });
  const [port, tlsPort] = [await freePort(), await freePort()];
  const config = join(folder, "dovecot.conf");
  chmodSync(folder, 0o755);
  mkdirSync(join(folder, "mail"));
  chmodSync(join(folder, "mail"), 0o777);
  writeFileSync(join(folder, "users"), `me:{PLAIN}${PASSWORD}:65534:65534::${folder}/mail/me\n`);
  writeFileSync(
    config,
    `base_dir = ${folder}/run
    state_dir = ${folder}/state
    log_path = ${folder}/log
    protocols = imap
    listen = 127.0.0.1, 127.0.0.2
    mail_location = maildir:~/Maildir
    ssl_cert = <${file}
    ssl_key = <${keyFile}
    auth_failure_delay = 0
    passdb {
      driver = passwd-file
      args = ${folder}/users
    }
    userdb {
      driver = passwd-file
      args = ${folder}/users
    }
    service imap-login {
      chroot =
      inet_listener imap {
        port = ${port}
      }
      inet_listener imaps {
        port = ${tlsPort}
      }
    }
    service anvil {
      chroot =
    }
    `,
  );
  const { stop } = await daemon("dovecot", ["-F", "-c", config], { port });

  const doveadm = (command, args, input = "") =>
    execFileSync("doveadm", ["-c", config, ...command.split(" "), "-u", "me", ...args], { input, encoding: "utf8" });
  const deliver = (subject, { from = "Shop <shop@example.com>", mailbox = "INBOX" } = {}) =>
    doveadm("save", ["-m", mailbox], `From: ${from}\nSubject: ${subject}\n\nHello\n`);
  const keys = { url: `imaps://127.0.0.1:${tlsPort}`, user: "me", password: PASSWORD, ca_file: ca.file };
  return { port, tlsPort, keys, look: watchMail(keys), deliver, doveadm, stop };
}

test("new mail is told once, decoded, and stays unread", async () => {
  const { look, deliver, doveadm } = await dovecot();
  deliver("Old");
  expect((await look()).message).toContain("baseline");
  expect((await look()).message).toBe("no new mail");

  deliver("=?UTF-8?Q?Gr=C3=BC=C3=9Fe?=\n aus Wien", { from: "=?ISO-8859-1?Q?B=FCro?= <office@example.at>" });
  deliver('Say "hi" {5}');
  const flags = doveadm("fetch", ["flags", "all"]);
  expect((await look()).news).toBe(
    '2 new emails: "Grüße aus Wien" from Büro <office@example.at>; "Say "hi" {5}" from Shop <shop@example.com>',
  );
  expect((await look()).message).toBe("no new mail");
  expect(doveadm("fetch", ["flags", "all"])).toBe(flags);
  expect(doveadm("mailbox status", ["unseen recent", "INBOX"])).toBe("INBOX recent=3 unseen=3\n");
});

test("mail that was deleted before the probe does not make older mail news", async () => {
  const { look, deliver, doveadm } = await dovecot();
  await look();
  deliver("First");
  expect((await look()).news).toContain('1 new email: "First"');
  deliver("Gone");
  doveadm("expunge", ["mailbox", "INBOX", "subject", "Gone"]);
  expect((await look()).message).toBe("no new mail");
});

test("a changed UIDVALIDITY is told, causes no flood, and later mail is news again", async () => {
  const { look, deliver, doveadm } = await dovecot();
  await look();
  for (let n = 0; n < 5; n++) deliver("Migrated");
  doveadm("mailbox update", ["--uid-validity", "42", "INBOX"]);
  expect(await look()).toMatchObject({ status: "ok", news: expect.stringContaining("renumbered") });
  deliver("Fresh");
  expect((await look()).news).toContain('1 new email: "Fresh"');
});

test("another folder, named by key or in the URL, has a baseline of its own", async () => {
  const { look, keys, deliver, doveadm, tlsPort } = await dovecot();
  const mailbox = "Aufträge 2031";
  doveadm("mailbox create", [mailbox]);
  deliver("Old", { mailbox });
  await look();
  expect((await look({ mailbox })).message).toContain("baseline");
  deliver("Order", { mailbox });
  deliver("Elsewhere");
  expect((await look({ mailbox })).news).toContain('1 new email: "Order"');

  const url = `imaps://me:${encodeURIComponent(PASSWORD)}@127.0.0.1:${tlsPort}/${encodeURIComponent(mailbox)}`;
  const lookByUrl = watchMail({ url, ca_file: keys.ca_file });
  await lookByUrl();
  deliver("Second order", { mailbox });
  expect((await lookByUrl()).news).toContain('1 new email: "Second order"');
});

test("imap:// is upgraded with STARTTLS, and away from this host the certificate must be trusted", async () => {
  const { look, port } = await dovecot();
  const [here, away] = ["127.0.0.1", "127.0.0.2"].map((host) => `imap://${host}:${port}`);
  expect((await look({ url: here, ca_file: undefined })).status).toBe("ok");
  expect((await look({ url: away })).status).toBe("ok");
  expect((await look({ url: away, ca_file: undefined })).message).toMatch(/password was not sent.*needs ca_file/);
  expect((await look({ url: away, ca_file: undefined, insecure: true })).status).toBe("ok");
});

test("each way of failing is named", async () => {
  const { look, stop, port } = await dovecot();
  expect((await look({ ca_file: undefined })).message).toContain("needs ca_file");
  expect((await look({ url: `imaps://127.0.0.1:${port}` })).message).toContain("the answer is not TLS");
  expect((await look({ mailbox: "Nope" })).message).toContain('there is no mailbox "Nope"');
  expect((await look({ password: "wrong" })).message).toMatch(/: the login was refused: Authentication failed\.$/);
  await stop();
  expect((await look()).message).toContain("connection refused");
});

test("a run sends new mail to its channel once", async () => {
  const [{ keys, deliver }, hook] = [await dovecot(), await receiver()];
  const { cli } = scratchHome(stringify({ checks: [{ name: "inbox", type: "mail", ...keys }] }) + hook.toml());
  deliver("Old");
  await cli(["run"]);
  deliver("Invoice");
  for (let run = 0; run < 2; run++) expect(await cli(["run"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(hook.notices()).toMatchObject([
    { kind: "news", name: "inbox", message: '1 new email: "Invoice" from Shop <shop@example.com>' },
  ]);
});

test("preview decodes each kind of body, and the mail stays unread", async () => {
  const { look, doveadm } = await dovecot();
  await look();
  const multipart = (kind, ...parts) =>
    `Content-Type: multipart/${kind}; boundary=${kind}\n\n${parts.map((part) => `--${kind}\n${part}\n`).join("")}--${kind}--\n`;
  const attached = `Content-Type: text/plain\nContent-Disposition: attachment; filename=a.txt\n\n${"filler\n".repeat(60_000)}`;
  const html = "Content-Type: text/html; charset=utf-8\n\n<table><tr><td>Total</td><td>5&nbsp;€</td></tr></table>";
  const bodies = {
    "Please sign the contract by 5pm": "\nPlease sign\nthe contract by 5pm\n",
    "Grüße aus Köln":
      "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nGr=FC=DFe aus =\nK=F6ln\n",
    你好: multipart(
      "mixed",
      attached,
      multipart(
        "alternative",
        "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n5L2g5aW9",
        html,
      ),
    ),
    "Total 5 €": multipart("alternative", "Content-Type: text/plain\n\n", html),
    "(no text)": multipart("mixed", attached),
    [`${"long ".repeat(8).trim()}…`]: `\n${"long\n".repeat(200_000)}`,
  };
  for (const body of Object.values(bodies))
    doveadm("save", [], `From: dana@example.org\nSubject: hi\nMIME-Version: 1.0\n${body}`);
  expect((await look({ preview: 40 })).details.emails.map(({ text }) => text)).toEqual(Object.keys(bodies));
  expect(doveadm("search", ["mailbox", "INBOX", "seen"])).toBe("");
});

test("tls-expiry reads the certificate after STARTTLS", async () => {
  const { port, keys } = await dovecot();
  const check = { host: "127.0.0.1", port, ca_file: keys.ca_file };
  expect(await probe(tlsExpiry, { ...check, starttls: "imap" })).toMatchObject({ status: "ok", value: "89" });
  expect((await probe(tlsExpiry, check)).message).toContain('the answer is not TLS (see "starttls")');
});
