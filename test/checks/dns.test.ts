import { createSocket } from "node:dgram";
import { once } from "node:events";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { dns } from "../../src/checks/dns.ts";
import { probe } from "../support/probe.ts";

/** A name server that answers every question with this response code, or not at all. */
async function answeringWith(code?, { delay = 0, questions = [] } = {}) {
  const socket = createSocket("udp4").on("message", (question, { port, address }) => {
    question.writeUInt16BE(0x8180 | code, 2);
    questions.push(question.toString("latin1", 13, question.indexOf(0, 12)).replace(/[^\w-]/g, "."));
    if (code !== undefined) setTimeout(() => socket.send(question, port, address), delay);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return `127.0.0.1:${socket.address().port}`;
}

test.each([
  [0, "no record of that type"],
  [2, "the name server failed (SERVFAIL)"],
  [3, "no such name (NXDOMAIN)"],
  [5, "the name server refused to answer (REFUSED)"],
])("an empty answer with code %d fails, whatever the condition", async (code, cause) => {
  const server = await answeringWith(code);
  expect(await probe(dns, { host: "shop.test", server, condition: "not-contains:x" })).toEqual({
    status: "failed",
    message: `A of shop.test at ${server}: ${cause}`,
  });
});

test("an answer that takes 3.5 s is taken", async () => {
  const server = await answeringWith(3, { delay: 3500 });
  expect((await probe(dns, { host: "shop.test", server })).message).toContain("NXDOMAIN");
});

test.each([
  ["192.0.2.7", "7.2.0.192.in-addr.arpa"],
  ["2001:db8::a7", `7.a.${"0.".repeat(22)}8.b.d.0.1.0.0.2.ip6.arpa`],
  ["::ffff:192.0.2.7", `7.0.2.0.0.0.0.c.f.f.f.f.${"0.".repeat(20)}ip6.arpa`],
])("a PTR lookup of %s asks for %s, and names the server's failure", async (host, name) => {
  const questions = [];
  const server = await answeringWith(2, { questions });
  expect((await probe(dns, { host, record: "PTR", server })).message).toContain("SERVFAIL");
  expect(questions[0]).toBe(name);
});

test("a silent server runs into the deadline", async () => {
  const server = await answeringWith();
  expect(await probe(dns, { host: "shop.test", server }, { timeout: 300 })).toEqual({
    status: "failed",
    message: `timed out after 300 ms waiting for the name server to answer: A of shop.test at ${server}`,
  });
});

test("a TXT record is read as UTF-8", async () => {
  const socket = createSocket("udp4").on("message", (question, { port, address }) => {
    const head = question.subarray(0, question.indexOf(0, 12) + 5);
    head.write("81800001000100000000", 2, "hex");
    socket.send([head, Buffer.from("c00c001000010000003c000706", "hex"), "grüß"], port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  const server = `127.0.0.1:${socket.address().port}`;
  expect((await probe(dns, { host: "shop.test", record: "TXT", server })).value).toBe("grüß");
});

test.each([
  ["192.0.2.1", "192.0.2.1", 53],
  ["ns.example.com:5353", "ns.example.com", 5353],
  ["2001:db8::1", "2001:db8::1", 53],
  ["[2001:db8::1]:54", "2001:db8::1", 54],
])("the server %s is read", (written, host, port) => {
  expect(v.parse(dns.keys.server, written)).toEqual({ host, port });
});

test.each(["udp://192.0.2.1", "192.0.2.1:0", "192.0.2.1:99999", "a b"])("the server %s is refused", (written) => {
  expect(() => v.parse(dns.keys.server, written)).toThrow("must be a name server");
});

test("a record type may be in any case, and must be known", () => {
  expect(v.parse(dns.keys.record, "mx")).toBe("MX");
  expect(() => v.parse(dns.keys.record, "ANY")).toThrow("must be one of A, AAAA, CAA");
});
