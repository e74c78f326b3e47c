import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder } from "../../support/home.ts";
import { watchMail } from "../../support/mail.ts";

function maildir() {
  const path = scratchFolder();
  for (const part of ["new", "cur", "tmp"]) mkdirSync(`${path}/${part}`);
  const deliver = (name, subject, from = "Dana <dana@a.org>", rest = "\nHello") =>
    writeFileSync(`${path}/${name}`, `From: ${from}\nSubject: ${subject}\n${rest}\n`);
  return { path, deliver, look: watchMail({ provider: "maildir", path }) };
}

test("each arrival is told once, whatever a mail program does to it, and no file is touched", async () => {
  const { path, deliver, look } = maildir();
  deliver("new/1900000000.a.host", "Old");
  expect((await look()).message).toMatch(/baseline/);
  const latin =
    "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nGr=FC=DFe";
  deliver("new/1900000009.b.host", "=?utf-8?Q?f=C3=A4llig?=", undefined, latin);
  deliver("tmp/1900000010.c.host", "Half written");
  expect((await look({ preview: 50 })).news).toBe('1 new email:\n"fällig" from Dana <dana@a.org>\n  Grüße');
  expect(readdirSync(`${path}/new`).sort()).toEqual(["1900000000.a.host", "1900000009.b.host"]);

  renameSync(`${path}/new/1900000009.b.host`, `${path}/cur/1900000009.b.host,U=7:2,S`);
  deliver("cur/1900000005.d.host:2,S", "Read elsewhere");
  deliver("new/odd-name", "Odd");
  expect((await look()).details.emails.map(({ subject }) => subject).sort()).toEqual(["Odd", "Read elsewhere"]);
  expect((await look()).message).toBe("no new mail");
});

test("of a large mailbox little is stored, and deleting mail brings back nothing old", async () => {
  const { path, deliver, look } = maildir();
  for (let n = 0; n < 600; n++) deliver(`cur/${1_900_000_000 + n}.x`, "Old");
  expect(Object.keys((await look()).memo.position.seen).length).toBeLessThan(250);
  for (let n = 300; n < 600; n++) rmSync(`${path}/cur/${1_900_000_000 + n}.x`);
  deliver("new/1900000700.x", "New");
  expect((await look()).message).toBe("1 new email");
  expect((await look()).message).toBe("no new mail");
});

test("an address in from is not met by a display name", async () => {
  const { deliver, look } = maildir();
  await look();
  deliver("new/1900000001.x", "Real", "boss@a.org");
  deliver("new/1900000002.x", "Fake", '"boss@a.org" <x@b.org>');
  deliver("new/1900000003.x", "Fake", '"Boss <boss@a.org>" <x@b.org>');
  expect((await look({ from: "boss@a.org" })).news).toBe('1 new email: "Real" from boss@a.org');
});

test("a folder that is no Maildir is an error", async () => {
  const look = watchMail({ provider: "maildir", path: scratchFolder() });
  expect(await look().catch((error) => error)).toMatchObject({ message: expect.stringMatching(/Maildir .*new\//) });
});
