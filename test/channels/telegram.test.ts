import { expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { news, notice, send } from "../support/send.ts";

test("the whole text is one code block, in which nothing is live", async () => {
  const telegram = await hosted("telegram");
  await send("telegram", { ...telegram.keys, thread_id: 7 }, [news("🔥 @everyone /stop <b>")]);
  expect(telegram.bodies).toEqual([
    {
      chat_id: "-1001234567890",
      message_thread_id: 7,
      text: "[web-1] inbox: 🔥 @everyone /stop <b>",
      entities: [{ type: "pre", offset: 0, length: 37 }],
      link_preview_options: { is_disabled: true },
    },
  ]);
});

test("a wrong chat is told in Telegram's words", async () => {
  const telegram = await hosted("telegram");
  expect((await send("telegram", { ...telegram.keys, chat_id: 1 }, [notice()])).error).toContain("chat not found");
});

test("takes the wait from the body", async () => {
  const telegram = await hosted("telegram", [[429, { ok: false, parameters: { retry_after: 35 } }]]);
  expect((await send("telegram", telegram.keys, [notice()])).wait).toBe(35_000);
});
