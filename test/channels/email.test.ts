import dns from "node:dns";
import { once } from "node:events";
import { createServer } from "node:net";
import { hostname } from "node:os";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { sendHere } from "../support/calls.ts";
import { conflictOf, message, notice, send } from "../support/send.ts";
import { eventually } from "../support/servers.ts";

const ADDRESSES = { from: "heartbeat@example.org", to: "ops@example.org" };

/** A mail server that says `greeting` and no more. */
async function smtp(greeting) {
  const open = new Set();
  const server = createServer((socket) => {
    open.add(socket.on("error", () => {}).on("close", () => open.delete(socket)));
    socket.resume().write(greeting);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { keys: { url: `smtp://127.0.0.1:${server.address().port}`, ...ADDRESSES }, open };
}

test.each([
  ["421 busy", undefined],
  ["554 go away", true],
])("after %s, permanent is %s", async (greeting, permanent) => {
  const { keys } = await smtp(`${greeting}\r\n`);
  expect(await send("email", keys, [notice()])).toEqual({
    accepted: [],
    rejected: true,
    error: expect.stringContaining(greeting),
    permanent,
  });
});

/** A mail server that takes every mail, unless it hangs up at the line `last`. */
async function mailServer(last?, replies = {}) {
  const lines = [];
  const server = createServer(async (socket) => {
    socket.on("error", () => {}).write("220 hello\r\n");
    for await (const line of createInterface({ input: socket })) {
      lines.push(line);
      if (line === last) socket.destroy();
      else if (replies[line]) socket.write(`${replies[line]}\r\n`);
      else if (line === "DATA") socket.write("354 go on\r\n");
      else if (line === "." || !lines.includes("DATA")) socket.write("250 ok\r\n");
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { keys: { url: `smtp://127.0.0.1:${server.address().port}`, ...ADDRESSES }, lines };
}

test.each([
  [undefined, hostname().includes(".") ? hostname() : `${hostname()}.example.org`],
  ["mx.example.net", "mx.example.net"],
])("with ehlo_name %s it greets with a full name", async (ehlo_name, name) => {
  const { keys, lines } = await mailServer();
  await send("email", { ...keys, ehlo_name }, [notice()]);
  expect(lines[0]).toBe(`EHLO ${name}`);
});

test("the system resolves the server's name, and a dead address is passed over", async () => {
  const { keys } = await mailServer();
  const addresses = ["127.0.0.2", "127.0.0.1"].map((address) => ({ address, family: 4 }));
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((_name, _options, done) => done(null, addresses));
  onTestFinished(() => lookup.mockRestore());
  const url = keys.url.replace("127.0.0.1", "localhost");
  const delivery = await sendHere("email", { ...keys, url }, message([notice()]), { timeout: 10_000 });
  expect(delivery.accepted).toHaveLength(1);
  expect(lookup).toHaveBeenCalledOnce();
});

test.each([
  ["DATA", true],
  [".", false],
])("when the connection is lost at %j, that the mail surely did not arrive is %s", async (last, rejected) => {
  const { keys } = await mailServer(last);
  expect(await send("email", keys, [notice()], { timeout: 1500 })).toMatchObject({ accepted: [], rejected });
});

test.each([
  [undefined, 1],
  [false, 0],
])("with insecure = %s, a local relay whose STARTTLS is broken gets %i mails", async (insecure, count) => {
  const replies = { "EHLO a.test": "250-hello\r\n250 STARTTLS", STARTTLS: "454 TLS not available" };
  const { keys } = await mailServer(undefined, replies);
  expect((await send("email", { ...keys, ehlo_name: "a.test", insecure }, [notice()])).accepted).toHaveLength(count);
});

test("a server that never greets may be waiting for TLS", async () => {
  const { keys } = await smtp("");
  expect((await send("email", keys, [notice()], { timeout: 1500 })).error).toContain("use smtps://");
});

test("hangs up on a server that falls silent", async () => {
  const { keys, open } = await smtp("220 hello\r\n");
  expect((await send("email", keys, [notice()], { timeout: 1500 })).error).toBe(
    `timed out after 1.5 s waiting for ${new URL(keys.url).host} to answer`,
  );
  await eventually(() => open.size === 0, { seconds: 5 });
});

test.each([
  [{ url: "smtp://mail.example.org?secure=true" }, "url"],
  [{ url: "smtp://me:123#4@mail.example.org" }, "url"],
  [{ url: "smtp://me@mail.example.org" }, "user"],
  [{ password: "p" }, "password"],
  [{ to: [] }, "to"],
])("%j is refused at %s", (keys, key) => {
  expect(conflictOf("email", { url: "smtp://mail.example.org", ...ADDRESSES, ...keys }).key).toBe(key);
});

test.each(["ops", "ops@example.org\nBcc: x@example.org"])("%j is no address", (to) => {
  expect(() => conflictOf("email", { url: "smtp://localhost", ...ADDRESSES, to })).toThrow("must be an address");
});
