import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { scratchHome } from "../support/home.ts";
import { check, world } from "../support/world.ts";

const parse = (text, env = {}) => parseConfig("/h.toml", [{ path: "/h.toml", text }], env);
const checksOf = (text, env?) => [...parse(text, env).checks.values()];
const block = (items, rest) => `[[checks]]\nname = "c-{item}"\nfor_each = ${items}\n${rest}\n`;
const PORTS = 'type = "tcp"\nhost = "db"\nport = "{item}"';
const URLS = 'type = "url-health"\nurl = "{item}"';

test("each item fills the name and the values, however deep", () => {
  const rest = `type = "url-health"
    [checks.config]
    url = "https://{item}.example.com/{item}"
    headers = { Site = "{item}" }`;
  expect(checksOf(block('["a", "b"]', rest))).toMatchObject([
    { name: "c-a", keys: { url: "https://a.example.com/a", headers: { Site: "a" } } },
    { name: "c-b", keys: { url: "https://b.example.com/b", headers: { Site: "b" } } },
  ]);
  expect(checksOf(block("[80, 443]", PORTS)).map(({ keys }) => keys.port)).toEqual([80, 443]);
});

test("an item is filled in as it is written, and the shell keeps its own variable", () => {
  const [{ keys }] = checksOf(block('["$& {item}"]', `type = "shell-command"\ncommand = "echo {item} \${item}"`));
  expect(keys.command).toBe(`echo '$& {item}' \${item}`);
});

test("paths and URLs make names, also in depends_on", () => {
  const items = '["/", "/var/lib/", "https://me:secret@example.com/up?token=1"]';
  const disks = block(items, 'type = "disk"\npath = "{item}"');
  const checks = checksOf(disks + check("on-{item}", 'for_each = ["/var/lib/"]\ndepends_on = "c-{item}"'));
  expect(checks.map(({ name }) => name)).toEqual(["c-root", "c-var-lib", "c-example.com-up", "on-var-lib"]);
  expect(checks[1].keys.path).toBe("/var/lib/");
  expect(checks[3].policy.dependsOn).toEqual(["c-var-lib"]);
});

test("a variable that is not set fails one item alone, and none shows in a name", () => {
  expect(checksOf(block(`["\${A}", "\${B}"]`, URLS), { A: "https://a.example.com" })).toMatchObject([
    { name: "c-A", keys: { url: "https://a.example.com" }, unusable: undefined },
    { name: "c-B", unusable: '"url" uses the variable B, which is not set' },
  ]);
});

test.each([
  [block("[1, 2]", `${PORTS}\nevry = "1m"`), '/h.toml:7: check "c-1": unknown key "evry". Did you mean "every"?'],
  [block('[1, "x"]', PORTS), '/h.toml:6: check "c-x": "port" is "x", but must be a whole number'],
  [check("c-{item}"), expect.stringMatching(/check "c-{item}": "name" has {item} in it, but "for_each" is missing$/)],
  [block("[]", PORTS), '/h.toml:3: check "c-{item}": "for_each" must not be an empty list'],
  [block("[[1]]", PORTS), '/h.toml:3: check "c-{item}": "for_each" must be text'],
  [block('["a", " "]', PORTS), '/h.toml:3: check "c-{item}": "for_each" must not have an empty item'],
  [block('[1, "1"]', PORTS), '/h.toml:3: check "c-{item}": "for_each" must not have the same item twice'],
  [
    block("[1, 2]", PORTS).replace("c-{item}", "c"),
    '/h.toml:2: check "c": with "for_each", "name" must have {item} in it, to tell the checks apart',
  ],
  [
    block(JSON.stringify([...Array(10_001).keys()]), PORTS),
    "/h.toml: 10001 checks are over the limit of 10000 checks for a config",
  ],
])("a mistake is reported once, at the block that was written (%#)", (text, message) => {
  expect(() => parse(text)).toThrow(expect.objectContaining({ message }));
});

test("each check alerts by itself, and a change to the list leaves the others alone", async () => {
  const config = (items) => check("c-{item}", `for_each = ${items}\nevery = "1h"`).replace("true", "test {item}");
  const w = world(config('["a", "b"]')).set("failed", "c-b");
  expect(await w.until("09:01")).toEqual(["09:00 failing c-b"]);
  w.edit(config('["new", "b"]'));
  expect(await w.until("09:03")).toEqual([]);
  expect(w.probes).toEqual(["09:00 c-a", "09:00 c-b", "09:02 c-new"]);
});

test("toggle takes one check; update, delete and create leave the block to its author", async () => {
  const { cli, json } = scratchHome(check("c-{item}", 'for_each = ["a", "b"]'));
  expect((await cli(["toggle", "c-a"])).code).toBe(0);
  expect(JSON.stringify(await json(["list"]))).toMatch(/"c-a".*"enabled":false.*"c-b".*"enabled":true/);
  for (const args of [
    ["delete", "c-b"],
    ["update", "c-b", "--set", "command=false"],
  ]) {
    const stderr = expect.stringMatching(/heartbeat\.toml:6: check "c-b" comes from "for_each", so change it there/);
    expect(await cli(args)).toMatchObject({ code: 2, stderr });
  }
  const created = await cli(["create", "d-{item}", "--type", "disk", "--set", 'for_each=["/"]']);
  expect(created).toMatchObject({ code: 2, stderr: expect.stringContaining("write the block in the config") });
});

test("{item} in a value with no for_each is warned of", async () => {
  const { cli } = scratchHome(check("a", 'note = "restart {item}"') + check("b-{item}", 'for_each = ["x"]'));
  const { code, stdout, stderr } = await cli(["validate"]);
  expect(code).toBe(0);
  expect((stdout + stderr).match(/check .*"for_each"/g)).toEqual([
    'check "a": its "note" has {item} in it, which is not filled in without "for_each"',
  ]);
});
