import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A bare TCP server on loopback for the length of the test. `sockets` has every connection that it accepted. */
export async function serveTcp(handle = (socket) => socket.resume(), host = "127.0.0.1") {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    handle(socket);
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}
