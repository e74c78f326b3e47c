import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ping } from "../../src/checks/ping.ts";
import { scratchFolder } from "../support/home.ts";
import { probe } from "../support/probe.ts";

function pingThat(script, keys = {}) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "ping"), `#!/bin/sh\n${script}`, { mode: 0o755 });
  return probe(ping, { host: "nas", ...keys }, { env: { PATH: folder } });
}
const RTT = "rtt min/avg/max/mdev = 1.0/20.5/90.0/0.1 ms";

test.each([
  [
    `3 packets transmitted, 3 received, +2 duplicates, 0% packet loss\n${RTT}`,
    "ok",
    "3 of 3 pings in 20.5 ms on average",
  ],
  [
    `3 packets transmitted, 2 received, 33.3333% packet loss\n${RTT}`,
    "degraded",
    "2 of 3 pings in 20.5 ms on average; expected no loss",
  ],
  ["3 packets transmitted, 0 packets received, 100% packet loss", "failed", "0 of 3 pings"],
  [
    "From 10.0.0.1 icmp_seq=1 Destination Host Unreachable\n3 packets transmitted, 0 received, +3 errors",
    "failed",
    "0 of 3 pings (Destination Host Unreachable)",
  ],
])("%j is %s", async (output, status, words) => {
  expect(await pingThat(`echo '${output}'`)).toMatchObject({ status, message: `nas answered ${words}` });
});

test("a slow average is degraded", async () => {
  expect(await pingThat(`echo '3 packets transmitted, 3 received\n${RTT}'`, { max_latency: "20ms" })).toMatchObject({
    status: "degraded",
    message: expect.stringMatching(/; expected within 20 ms$/),
    latency: 20.5,
  });
});

test("a ping that cannot send fails in its own words", async () => {
  expect(await pingThat("echo 'ping: nas: Name or service not known' >&2; exit 2")).toEqual({
    status: "failed",
    message: expect.stringContaining("(exit 2): ping: nas: Name or service not known"),
  });
});

test("pings that cannot all be sent within the timeout are warned of", () => {
  expect(ping.warnings({ count: 10 }, { timeout: 5000 })).toEqual([expect.stringContaining("set timeout = 13")]);
  expect(ping.warnings({ count: 5 }, { timeout: 5000 })).toEqual([]);
});

test("family is passed on", async () => {
  const script = `[ "$1" = -6 ] && echo '3 packets transmitted, 3 received'`;
  expect((await pingThat(script, { family: 6 })).status).toBe("ok");
});

const redirect = (n) => `From 10.0.0.1 icmp_seq=${n} Redirect Host(New nexthop: 10.0.0.2)\n`;
const reply = (n) => `64 bytes from 10.1.0.9: icmp_seq=${n} ttl=63 time=1 ms\n`;

test.each([
  [`${redirect(1)}${reply(1)}${redirect(2)}2 packets transmitted, 1 received, +2 errors`, "ok"],
  [`${redirect(1)}${reply(2)}${reply(3)}3 packets transmitted, 2 received, +1 errors`, "degraded"],
  [`${redirect(1)}${redirect(2)}${redirect(3)}3 packets transmitted, 0 received, +3 errors`, "failed"],
])("with redirects, %j is %s", async (output, status) => {
  expect((await pingThat(`echo '${output}'`)).status).toBe(status);
});

test("a single ping that a redirect ends is sent again", async () => {
  const [one, two] = [`${redirect(1)}1 packets transmitted, 0`, `${redirect(1)}${reply(1)}1 packets transmitted, 1`];
  const script = `if [ $3 = 1 ]; then echo '${one} received, +1 errors'; else echo '${two} received, +1 errors'; fi`;
  expect((await pingThat(script, { count: 1 })).status).toBe("ok");
});
