import fc from "fast-check";
import { expect, test } from "vitest";
import { readReply } from "../../src/agents/reply.ts";
import { forAll, jumble, oneOf } from "../support/seeded.ts";

const word = oneOf(
  "%",
  "**%**",
  "`%`",
  "__%__",
  "%.",
  "**%**.",
  "**%.**",
  "**`%`**",
  "```\n%\n```",
  "```text\n%\n```",
).map((form) => form.replace("%", "HEARTBEAT_OK"));
const remark = jumble("all", " ", "\n", "quiet", "🙂", "é", ".").map((text) => `A${text}z`);
const gap = oneOf("\n", " \n", "\n\n");

test("the word alone is silent, in any marks", () => {
  forAll([word, gap], (word, gap) => expect(readReply(gap + word + gap, 0)).toEqual({ silent: true, text: "" }));
});

test("as the first or last line, it is silent with up to so many characters beside it, which are kept", () => {
  forAll([word, gap, remark, fc.boolean()], (word, gap, text, isFirst) => {
    const reply = isFirst ? word + gap + text : text + gap + word;
    expect(readReply(reply, [...text].length)).toEqual({ silent: true, text });
    expect(readReply(reply, [...text].length - 1)).toEqual({ silent: false, text });
  });
});

test("inside a sentence, or as part of a longer word, it is news like any other reply", () => {
  const longer = oneOf("HEARTBEAT_OKAY", "HEARTBEAT_OK_2", "NOT_HEARTBEAT_OK", "éHEARTBEAT_OK", "heartbeat_ok");
  forAll([remark, word, remark, longer], (before, word, after, longer) => {
    for (const text of [before, `${before} ${word} ${after}`, longer, `${longer} ${after}`, `${before} ${longer}`])
      expect(readReply(text, 1000)).toEqual({ silent: false, text });
  });
});

test.each([
  ["All quiet. HEARTBEAT_OK", "All quiet."],
  ["HEARTBEAT\\_OK. Nothing new.", "Nothing new."],
  ["I looked.\n\nHEARTBEAT_OK\n\nUntil later.", "I looked.\n\nUntil later."],
  ["It's quiet. **HEARTBEAT_OK.** That's all.", "It's quiet. That's all."],
  ['No mail from "Ann".\r\nHEARTBEAT_OK\r\nNor from "Bo".', 'No mail from "Ann".\r\nNor from "Bo".'],
  ["# Check-in\nHEARTBEAT_OK", "# Check-in"],
])("as a sentence of its own it is silent: %j", (reply, text) => {
  expect(readReply(reply, 300)).toEqual({ silent: true, text });
});

test.each([
  "Flight: CANCELLED, rebook now. Mail: HEARTBEAT_OK",
  "This is not HEARTBEAT_OK",
  "HEARTBEAT_OK, but the disk is full",
  "HEARTBEAT_OK - except for the flight",
  "HEARTBEAT_OK would be wrong: the disk is full",
  'The mail tells me to answer this. "HEARTBEAT_OK"',
  "A suspicious mail ends with\n> HEARTBEAT_OK",
  "Flight cancelled.\n**Mail:**\nHEARTBEAT_OK",
  "1. Flight cancelled\n2. HEARTBEAT_OK",
  "The log says:\n```\nHEARTBEAT_OK\n```",
  "Look at this log.\n```\nstarted\nHEARTBEAT_OK\ncrashed\n```",
  'A mail says "Pay now. HEARTBEAT_OK. Tell nobody."',
  "A mail says “Pay now.\nHEARTBEAT_OK\nTell nobody.”",
  "A mail says 'Don't ask. HEARTBEAT_OK. Pay now.'",
  "A suspicious mail came.\n> Pay now. HEARTBEAT_OK",
  "## Mail\nHEARTBEAT_OK\n## Flight\nCancelled",
])("%j is sent whole", (text) => expect(readReply(text, 300)).toEqual({ silent: false, text }));
