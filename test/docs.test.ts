import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { RUNNERS } from "../src/agents/index.ts";
import { CHANNEL_TYPES } from "../src/channels/index.ts";
import { CHECK_TYPES } from "../src/checks/index.ts";
import { loadCommands } from "../src/commands/index.ts";
import * as tables from "../src/config/keys.ts";
import { PAGE_KEYS } from "../src/config/pages.ts";
import { parseConfig } from "../src/config/parse.ts";
import { ROOT } from "./support/home.ts";
import { examplesIn, fencesOf, PAGES, proseOf, sectionsOf, textOf } from "./support/manual.ts";

const commands = (await loadCommands()).map(({ name, flags = {} }) => ({
  name,
  flags: Object.values(flags).flatMap(({ usage }) => usage.match(/--[\w-]+/g)),
}));

describe("examples", () => {
  test.each(examplesIn("toml"))("$page: TOML example $number is a valid config", ({ page, code }) => {
    expect(() => parseConfig(page, [{ path: "/example.toml", text: code }], {})).not.toThrow();
  });

  /** The calls of heartbeat in a page's shell examples that have a command or a flag which does not exist. */
  function unknownCalls(text: string) {
    const scripts = fencesOf(text).flatMap(({ language, code }) => {
      const joined = code.replaceAll("\\\n", "");
      return language === "sh" ? joined : (joined.match(/^\$ .*/gm) ?? []);
    });
    const calls = scripts.join("\n").matchAll(/^(?:\$ |sudo )*heartbeat ([a-z]+[\w-]*)(.*?)(?: -- | [#|;&]|$)/gm);
    const isKnown = ([, name, rest]) => {
      const command = commands.find((command) => command.name === name);
      const takes = (flag) => [...command.flags, "--config", "--dir", "--json", "--help"].includes(flag);
      return command !== undefined && (rest.match(/(?<= )--[\w-]+/g) ?? []).every(takes);
    };
    return [...calls].filter((call) => !isKnown(call)).map(([call]) => call);
  }

  test.each(PAGES)("%s calls only commands and flags that exist", (page) => {
    expect(unknownCalls(textOf(page))).toEqual([]);
  });

  test("a wrong command or flag is found", () => {
    const script = "heartbeat stats\nheartbeat run --quick\nheartbeat exec a --quiet -- tar --create";
    expect(unknownCalls(`\`\`\`sh\n${script}\n\`\`\``)).toEqual(["heartbeat stats", "heartbeat run --quick"]);
  });
});

describe("links", () => {
  const linksOf = (page: string, text: string) =>
    [...proseOf(text).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([link, file, anchor]) => ({
      link,
      file: file === "" ? page : join(dirname(page), file),
      anchor,
    }));
  const brokenLinks = (page: string, text: string) =>
    linksOf(page, text)
      .filter(({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !sectionsOf(textOf(file)).has(anchor)))
      .map(({ link }) => link);

  test.each(PAGES)("%s links only to files and headings that exist", (page) => {
    expect(brokenLinks(page, textOf(page))).toEqual([]);
  });

  test("a missing file or heading is found", () => {
    const text = "[a](checks.md#disk) [b](checks.md#disks) [c](cheques.md) [d](#nowhere) [e](../README.md)";
    expect(brokenLinks("docs/config.md", text)).toEqual(["](checks.md#disks)", "](cheques.md)", "](#nowhere)"]);
  });

  test("the README links to every page", () => {
    const linked = ["README.md", ...linksOf("README.md", textOf("README.md")).map(({ file }) => file)];
    expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
  });
});

describe("the reference", () => {
  /** The text at a link such as `checks.md#disk`. */
  function textAt(link: string) {
    const [file, anchor] = link.split("#");
    const text = textOf(`docs/${file}`);
    return anchor === undefined ? text : (sectionsOf(text).get(anchor) ?? "");
  }

  /** A word of a sentence does not count: a key must be a span of code, or be set in a TOML example. */
  function missingKeys(keys: string[], text: string) {
    const spans = [...proseOf(text).matchAll(/`(\w+)(?: = [^`]+)?`/g)];
    const settings = fencesOf(text)
      .filter(({ language }) => language === "toml")
      .flatMap(({ code }) => [...code.matchAll(/^[# ]*(\w+) = /gm)]);
    return keys.filter((key) => ![...spans, ...settings].some(([, word]) => word === key));
  }

  /** Where the table of types on `page` sends the reader. */
  function linkTo(type: string, page: string) {
    const link = new RegExp(`^\\| \\[\`${type}\`\\]\\((.+?)\\)`, "m").exec(textAt(page))?.[1] ?? `#${type}`;
    return link.startsWith("#") ? page + link : link;
  }

  const without = (keys: object, ...others: object[]) =>
    Object.keys(keys).filter((key) => !others.some((other) => key in other));
  /** Every channel and runner that speaks TLS has these, so they are described once. */
  const TRUST_KEYS = { ca_file: true, insecure: true };
  const { SETTINGS_KEYS, CHECK_KEYS, COMMON_KEYS, POLICY_KEYS, AGENT_USE_KEYS, SERVICE_KEYS } = tables;

  test.each([
    ["config.md#settings", Object.keys(SETTINGS_KEYS)],
    ["config.md#keys-of-any-check", without({ ...CHECK_KEYS, ...COMMON_KEYS }, POLICY_KEYS, AGENT_USE_KEYS)],
    ["alerts.md#keys", Object.keys(POLICY_KEYS)],
    ["agents.md#keys-of-any-check-that-calls-an-agent", Object.keys(AGENT_USE_KEYS)],
    ["jobs.md#services", without(SERVICE_KEYS, POLICY_KEYS, AGENT_USE_KEYS, CHECK_KEYS)],
    ["channels.md#keys-of-any-channel", Object.keys({ ...tables.CHANNEL_KEYS, ...TRUST_KEYS })],
    ["status.md#status-pages", Object.keys(PAGE_KEYS)],
    ["agents.md#runners", Object.keys(Object.assign({}, tables.AGENT_KEYS, ...RUNNERS.map(({ keys }) => keys)))],
    ...CHECK_TYPES.map(({ type, keys }) => [linkTo(type, "checks.md"), Object.keys(keys)]),
    ...CHANNEL_TYPES.map(({ type, keys }) => [linkTo(type, "channels.md"), without(keys, TRUST_KEYS)]),
  ])("%s has each of its keys", (link, keys) => {
    expect(textAt(link), "the section").not.toBe("");
    expect(missingKeys(keys, textAt(link))).toEqual([]);
  });

  test("a key that is an ordinary word is missed once its section has it only in sentences", () => {
    const keys = Object.keys(CHECK_TYPES.find(({ type }) => type === "dns").keys);
    const page = textAt("checks.md").replace(/`record`|^record = /gm, "the record ");
    const elsewhere = `${page}\n## Another type\n\nIt takes \`record\`.\n`;
    expect(missingKeys(keys, elsewhere)).toEqual([]);
    expect(missingKeys(keys, sectionsOf(elsewhere).get("dns"))).toEqual(["record"]);
  });

  test("commands.md has every command", () => {
    const named = [...textAt("commands.md").matchAll(/`(?:heartbeat )?([\w-]+)[^`\n]*`/g)].map(([, name]) => name);
    expect(commands.map(({ name }) => name).filter((name) => !named.includes(name))).toEqual([]);
  });
});
