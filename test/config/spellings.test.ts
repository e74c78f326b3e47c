import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";

const parse = (text) => parseConfig("/h.toml", [{ path: "/h.toml", text }], {});
const web = (more) => `[[checks]]\nname = "web"\ntype = "tcp"\n${more}\n`;
const PROBE = 'host = "db"\nport = 1';

test("each second spelling means what the first does", () => {
  const meaning = (text) => {
    const { checks, pages } = parse(text);
    const { every, enabled, policy, keys } = checks.get("web");
    return { every, enabled, policy, keys, pages: pages.map(({ file, details }) => ({ file, details })) };
  };
  const second = web(`interval_minutes = 5\nchannel = "console"\n[checks.config]\n${PROBE}`);
  const first = web(`every = "5m"\nchannels = ["console"]\n${PROBE}`);
  expect(meaning(`${second}[settings]\nstatus_page = "a.html"\nstatus_page_details = true`)).toEqual(
    meaning(`${first}[[pages]]\nfile = "a.html"\ndetails = true\ngroups = { All = "*" }`),
  );
});

test("a check's own key wins over a default in the other spelling", () => {
  const { checks } = parse(
    `[defaults]\nevery = "0m"\nchannel = "console"\n${web(`interval_minutes = 0\nchannels = []\n${PROBE}`)}`,
  );
  expect(checks.get("web")).toMatchObject({ enabled: true, every: 0, policy: { channels: [] } });
});

test.each([
  [web(`interval_minutes = -1\n${PROBE}`), '4: check "web": "interval_minutes" is -1, but must be at least 0'],
  [web(`channel = "sms"\n${PROBE}`), '4: check "web": unknown channel "sms" in "channel"'],
  [web(`channels = []\nchannel = []\n${PROBE}`), '5: check "web": "channels" and "channel" cannot both be set'],
  [web(`interval_minutes = 1\nschedule = "0 * * * *"\n${PROBE}`), '5: check "web": "interval_minutes" and "schedule"'],
  [web('[checks.config]\nhost = "db"\nport = 0'), '6: check "web": "port" is 0'],
  ["[settings]\n\nstatus_page = 3", '3: settings: "status_page" is 3'],
])("an error names the key and the line as written: %#", (text, error) => {
  expect(() => parse(text)).toThrow(`/h.toml:${error}`);
});
