import { expect, test } from "vitest";
import { scratchHome } from "../support/home.ts";
import { channelToml } from "../support/hosted.ts";
import { NOT_ASCII } from "../support/send.ts";
import { receiver } from "../support/servers.ts";

const APPRISE = 'printf %s "$HEARTBEAT_TEXT" | apprise --title "$HEARTBEAT_TITLE"';

async function setUp() {
  const hook = await receiver();
  const check = '[[checks]]\nname = "Größe"\ntype = "shell-command"\ncommand = "cat value"\ncondition = "== fine"\n';
  const home = scratchHome(
    `[settings]\nhost = "web-1"\nenv_file = "secrets.env"\n${check}${channelToml("command", { command: APPRISE })}`,
  );
  home.write("secrets.env", `APPRISE_URLS=json://127.0.0.1:${hook.port}/notify\n`);
  const run = (value) => {
    home.write("value", value);
    return home.cli(["run"]);
  };
  return { hook, run };
}

test("a failure and its recovery pass through Apprise, in an environment as bare as cron's", async () => {
  const { hook, run } = await setUp();
  expect(await run(NOT_ASCII)).toMatchObject({ code: 0, stderr: "" });
  expect(await run("fine")).toMatchObject({ code: 0, stderr: "" });
  expect(hook.bodies).toMatchObject([
    { title: "[web-1] Größe failed", message: expect.stringContaining(NOT_ASCII) },
    { title: "[web-1] Größe recovered", message: expect.stringContaining("recovered after") },
  ]);
});

test("what Apprise could not send goes out on the next run", async () => {
  const { hook, run } = await setUp();
  hook.status = 500;
  expect((await run("broken")).code).toBe(1);
  hook.status = 200;
  expect((await run("broken")).code).toBe(0);
  expect(hook.bodies).toMatchObject([{ title: "[web-1] Größe failed" }]);
});
