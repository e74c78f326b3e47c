import { expect, test } from "vitest";
import { HOUR } from "../../src/time/duration.ts";
import { hosted, SECRET } from "../support/hosted.ts";
import { conflictOf, news, notice, recovery, send } from "../support/send.ts";

test.each([undefined, "alerts"])("a topic's own URL works, with topic = %s", async (topic) => {
  const ntfy = await hosted("ntfy");
  await send("ntfy", { url: `${ntfy.url}/alerts`, topic, token: SECRET }, [notice()]);
  expect(ntfy.bodies).toMatchObject([{ topic: "alerts", title: "[web-1] root-disk failed" }]);
});

test("only a failure has high priority", async () => {
  const ntfy = await hosted("ntfy");
  for (const notices of [[recovery(), notice()], [notice({ status: "degraded" })], [recovery()], [news("hello")]])
    await send("ntfy", ntfy.keys, notices);
  expect(ntfy.bodies.map(({ priority, tags }) => [priority, tags])).toEqual([
    [4, ["rotating_light"]],
    [undefined, ["warning"]],
    [undefined, ["white_check_mark"]],
    [undefined, undefined],
  ]);
});

test("an urgent alert has the top priority, and priority and click are taken", async () => {
  const ntfy = await hosted("ntfy");
  const keys = { ...ntfy.keys, priority: { degraded: 2 }, click: "https://example.org/status" };
  await send("ntfy", keys, [notice()], { urgent: ["n1"] });
  await send("ntfy", keys, [notice({ status: "degraded" })]);
  expect(ntfy.bodies).toMatchObject([{ priority: 5, click: keys.click }, { priority: 2 }]);
});

test("a spent daily quota is not tried on every run", async () => {
  const ntfy = await hosted("ntfy", [[429, { code: 42908 }]]);
  expect((await send("ntfy", ntfy.keys, [notice()])).wait).toBe(HOUR);
});

test.each([{}, { topic: "my alerts" }, { topic: "x".repeat(65) }])("%j is refused", (keys) => {
  expect(conflictOf("ntfy", keys).key).toBe("topic");
});
