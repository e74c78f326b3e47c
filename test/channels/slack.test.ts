import { expect, test } from "vitest";
import { hosted } from "../support/hosted.ts";
import { news, notice, send } from "../support/send.ts";

test("mentions, links and markup stay text", async () => {
  const slack = await hosted("slack");
  await send("slack", slack.keys, [news("<!channel> <https://example.org|bank> &lt; *now*")]);
  const text = "[web-1] inbox: &lt;!channel&gt; &lt;https://example.org|bank&gt; &amp;lt; *now*";
  expect(slack.bodies).toEqual([{ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }]);
});

test("a workflow's own yes counts too", async () => {
  const slack = await hosted("slack", [[200, { ok: true }]]);
  expect(await send("slack", slack.keys, [notice()])).toEqual({ accepted: [notice()] });
});
