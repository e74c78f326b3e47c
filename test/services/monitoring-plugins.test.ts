import { expect, test } from "vitest";
import { nagios } from "../../src/checks/nagios.ts";
import { scratchFolder } from "../support/home.ts";
import { probe } from "../support/probe.ts";
import { freePort, serve } from "../support/servers.ts";

const env = { PATH: `${process.env.PATH}:/usr/lib/nagios/plugins:/usr/lib64/nagios/plugins` };
const run = (command) => probe(nagios, { command }, { env });

test.each([
  [0, "ok", "OK: as told"],
  [1, "degraded", "WARNING: as told"],
  [2, "failed", "CRITICAL: as told"],
  [3, "failed", "exit 3: UNKNOWN: as told"],
])("check_dummy %d is %s", async (code, status, message) => {
  expect(await run(`check_dummy ${code} 'as told'`)).toMatchObject({ status, message });
});

test("check_http gives its time and size", async () => {
  const { port } = await serve((_, response) => response.end("up"));
  const { status, message, details } = await run(`check_http -I 127.0.0.1 -p ${port} -w 5 -c 9`);
  expect([status, message]).toEqual(["ok", expect.stringMatching(/^HTTP OK: [^|]+$/)]);
  expect(details.perfdata).toMatchObject([
    { label: "time", value: expect.any(Number), unit: "s", warn: "5.000000", crit: "9.000000", min: 0 },
    { label: "size", value: expect.any(Number), unit: "B" },
  ]);
});

test("check_load and check_disk give their measurements", async () => {
  const load = await run("check_load -w 9999,9999,9999 -c 9999,9999,9999");
  expect(load.details.perfdata.map(({ label }) => label)).toEqual(["load1", "load5", "load15"]);
  const disk = await run(`check_disk -w 100% -c 0% -p ${scratchFolder()}`);
  expect(disk).toMatchObject({ status: "degraded", details: { perfdata: [{ max: expect.any(Number) }] } });
});

test("a closed port and a wrong flag both fail", async () => {
  expect(await run(`check_tcp -H 127.0.0.1 -p ${await freePort()}`)).toMatchObject({
    status: "failed",
    message: expect.stringContaining("Connection refused"),
  });
  expect(await run("check_load --nonsense")).toMatchObject({ status: "failed", details: { exit_code: 3 } });
});
