import { expect, test } from "vitest";
import { escapeMarkdown, fenceMarkdown } from "../../src/channels/inert.ts";

test.each([
  [
    "**bold** _a_ x__b__y ~~c~~ ||d|| `e`",
    "\\*\\*bold\\*\\* \\_a\\_ x\\_\\_b\\_\\_y \\~\\~c\\~\\~ \\|\\|d\\|\\| \\`e\\`",
  ],
  ["[pay here](https://example.org)", "[pay here]\\(https://example.org)"],
  ["[a]: https://example.org", "[a]\\: https://example.org"],
  ["<@123> <b> &#64;", "\\<@123> \\<b> \\&#64;"],
  ["a\n# big\n  > quote\n-# small\n1. one", "a\n\\# big\n  \\> quote\n\\-# small\n1\\. one"],
  ["C:\\*", "C:\\\\\\*"],
])("escapes %j", (text, escaped) => {
  expect(escapeMarkdown(text)).toBe(escaped);
});

test("an everyday alert is left as it is", () => {
  const text = "[web-1] nightly_backup failed: got 93, expected < 90 & <= 95 (since 09:25)";
  expect(escapeMarkdown(text)).toBe(text);
  expect(fenceMarkdown(text)).toBe(text);
});

test("text cannot close its own fence", () => {
  expect(fenceMarkdown("*a*")).toBe("```\n*a*\n```");
  expect(fenceMarkdown("a\n````\n# b")).toBe("`````\na\n````\n# b\n`````");
});
