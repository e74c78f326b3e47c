import { expect, test } from "vitest";
import { scratchHome } from "./support/home.ts";
import { examplesIn, fencesOf, sectionsOf, textOf } from "./support/manual.ts";
import { serve } from "./support/servers.ts";
import { followWalkThrough } from "./support/walk-through.ts";

test("the walk-through prints what it shows, and its three messages reach the phone", async () => {
  // ntfy answers with the message that it has taken.
  const { url, requests } = await serve(({ body }, response) => response.end(body));
  const messages = async (topic) =>
    requests.map(({ body }) => JSON.parse(body || "{}")).flatMap((sent) => (sent.topic === topic ? sent.message : []));
  expect(await followWalkThrough({ url, messages })).toBe(3);
});

test("the bad night of the on-call recipe goes as it shows", async () => {
  const [config, session] = fencesOf(sectionsOf(textOf("docs/recipes.md")).get("being-on-call")).map(
    ({ code }) => code,
  );
  const { write, cli } = scratchHome(config.replace("[settings]", '$&\nhost = "web-1"'));
  write("secrets.env", `NTFY_TOPIC=my-own-topic\nPAGERDUTY_KEY=${"a".repeat(32)}\n`);
  const [, command, stdout] = /^\$ heartbeat (.*?)\n(.*)/s.exec(session);
  const args = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
  expect(await cli(args)).toMatchObject({ code: 0, stdout, stderr: "" });
});

test("the first examples and the recipes can all be added to the config that init writes", async () => {
  const { read, write, cli } = scratchHome();
  await cli(["init"]);
  const examples = examplesIn("toml").filter(
    ({ page, number }) => page === "docs/recipes.md" || (number === 1 && /README|config/.test(page)),
  );
  const blocks = examples.map(({ code }) => code.slice(code.indexOf("[[")));
  write("heartbeat.toml", [read("heartbeat.toml"), ...blocks].join("\n"));
  const env = { OPS_HOOK: "http://127.0.0.1/", API_TOKEN: "a", NTFY_TOPIC: "b", PAGERDUTY_KEY: "c".repeat(32) };
  expect(await cli(["validate"], { env })).toMatchObject({ code: 0, stdout: expect.stringContaining("is valid") });
});
