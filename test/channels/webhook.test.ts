import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { NOT_ASCII, notice, recovery, send } from "../support/send.ts";
import { receiver } from "../support/servers.ts";

test("posts the documented body", async () => {
  const hook = await receiver();
  await send("webhook", { url: hook.url }, [notice(), recovery({ name: "api" })]);
  const since = "2031-04-05T09:25:00Z";
  const ended = { until: "2031-04-05T09:30:00Z", duration_seconds: 300 };
  expect(hook.bodies).toEqual([
    {
      version: 1,
      host: "web-1",
      sent_at: "2031-04-05T09:30:00Z",
      text: "[web-1] 1 failed, 1 recovered\nroot-disk failed: 93% full (since 09:25)\napi recovered after 5 min: 41% full",
      notices: [
        { id: "n1", incident: "i1", kind: "failing", name: "root-disk", status: "failed", message: "93% full", since },
        {
          id: "n2",
          incident: "i1",
          kind: "recovered",
          name: "api",
          status: "ok",
          message: "41% full",
          since,
          ...ended,
        },
      ],
    },
  ]);
});

test("signs the bytes of the body, and adds the user's headers", async () => {
  const hook = await receiver();
  await send("webhook", { url: hook.url, secret: "key", headers: { "X-Team": "ops" } }, [
    notice({ message: NOT_ASCII }),
  ]);
  const [{ headers, body }] = hook.requests;
  const signature = `sha256=${createHmac("sha256", "key").update(body).digest("hex")}`;
  expect(headers).toMatchObject({ "x-heartbeat-signature": signature, "x-team": "ops" });
});
