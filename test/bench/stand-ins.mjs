// Servers on loopback that answer at once. They have a thread of their own, since the timed calls block the main one.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:tls";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { scratch } from "./measure.mjs";
import { certify } from "./servers.mjs";

/** Gives `work` the ports `http`, `tls` and `dns`, and the `caFile`. */
export async function withStandIns(work) {
  const { home } = scratch();
  const caFile = certify(home);
  const worker = new Worker(new URL(import.meta.url), { workerData: home });
  try {
    const [ports] = await once(worker, "message");
    await work({ ...ports, caFile });
  } finally {
    await worker.terminate();
  }
}

/** Every name has the address 127.0.0.1. */
function answerTo(query) {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const hex = (text) => Buffer.from(text, "hex");
  return Buffer.concat([
    query.subarray(0, 2),
    hex("81800001000100000000"),
    question,
    hex("c00c000100010000003c00047f000001"),
  ]);
}

if (!isMainThread) {
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(`${workerData}/${name}.pem`));
  const dns = createSocket("udp4", (query, { port, address }) => dns.send(answerTo(query), port, address));
  const servers = {
    http: createServer((_, response) => response.end("ok")).listen(0, "127.0.0.1"),
    tls: createTlsServer({ key, cert }, (socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1"),
    dns: dns.bind(0, "127.0.0.1"),
  };
  await Promise.all(Object.values(servers).map((server) => once(server, "listening")));
  parentPort.postMessage(Object.fromEntries(Object.entries(servers).map(([name, one]) => [name, one.address().port])));
}
