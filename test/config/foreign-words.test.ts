import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";

const errorOf = (text) => {
  try {
    parseConfig("/c.toml", [{ path: "/c.toml", text }], {});
  } catch (error) {
    return error.message;
  }
};
const check = (lines) => `[[checks]]\nname = "a"\n${lines}`;
const site = (line) => check(`type = "url-health"\nurl = "http://a.invalid"\n${line}`);

test.each([
  [check('type = "http"'), "url-health"],
  [check('type = "keyword"'), "url-health"],
  [check('type = "url-helth"'), "url-health"],
  [check('type = "tpc"'), "tcp"],
  [site("interval = 60"), "every"],
  [site("retries = 3"), "fail_after"],
  [site('keyword = "x"'), "condition"],
  [site("timout = 3"), "timeout"],
  ['[[services]]\nname = "a"\ninterval = "1h"', "max_age"],
  ['[[channels]]\ntype = "smtp"', "email"],
])("%j suggests %s", (text, word) => expect(errorOf(text)).toContain(`Did you mean "${word}"?`));

test.each([
  site("min = 1"),
  site("ip = 1"),
  site("port = 1"),
  site("tags = 1"),
  check('type = "snmp"'),
  check('type = "udp"'),
])("%j suggests nothing, since nothing is close", (text) => expect(errorOf(text)).toMatch(/unknown(?!.*Did you mean)/));

test("a list of check types has the monitor's first, and the assistant's apart", () => {
  const parse = () => parseConfig("a.toml", [{ path: "a.toml", text: '[[checks]]\nname = "a"' }], {});
  expect(parse).toThrow(/The types are container, .*url-health; and for the assistant, agenda, .*mail/);
});
