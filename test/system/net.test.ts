import { once } from "node:events";
import { expect, test } from "vitest";
import { pause } from "../../src/system/clock.ts";
import { prepareNet } from "../../src/system/net.ts";
import { serveTcp } from "../support/sockets.ts";

test.runIf(process.platform === "linux")(
  "an address that is slow to connect is not given up for the next",
  async () => {
    const { port } = await serveTcp();
    const addresses = ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 }));
    const lookup = (_host, _options, answer) =>
      setImmediate(() => {
        answer(null, addresses);
        pause(400);
      });
    const socket = (await prepareNet()).connect({ host: "two.test", port, lookup });
    await once(socket, "connect");
    expect(socket.remoteAddress).toBe("127.0.0.1");
    socket.destroy();
  },
);
