import { expect, test } from "vitest";
import { notice, send } from "../support/send.ts";

test("prints the text, without terminal escapes", async () => {
  const printed = [];
  await send("console", {}, [notice({ message: "\x1b[2Jfull\x07" })], { print: (text) => printed.push(text) });
  expect(printed).toEqual(["[web-1] root-disk failed: full (since 09:25)"]);
});
