import { expect, test } from "vitest";
import { RUNNERS } from "../../src/agents/index.ts";
import { CHANNEL_TYPES } from "../../src/channels/index.ts";
import { CHECK_TYPES } from "../../src/checks/index.ts";
import { readKeys } from "../../src/config/reader.ts";
import { contentOf, holding } from "../../src/schema/content.ts";
import { optional, text } from "../../src/schema/fields.ts";
import { programsNeeded } from "../../src/setup/judge-config.ts";

const keys = {
  script: optional(holding("shell", text(""))),
  binary: holding("program", optional(text(""))),
  topic: holding("secret", text("")),
  note: text(""),
};

test("a key is treated by what it holds, whatever its name", () => {
  const reader = { env: { A: "a" }, errors: [], secrets: [] };
  const table = { script: "TOKEN=hunter2hunter2 go ${A}", topic: "family-${A}", note: "${A}" };
  const { values } = readKeys(
    reader,
    { table, label: "check", source: { text: "" }, at: () => ({ path: "here" }) },
    keys,
  );
  expect(values).toEqual({ script: table.script, topic: "family-a", note: "a" });
  expect(new Set(reader.secrets.flatMap((find) => find()))).toEqual(new Set(["hunter2hunter2", "family-a"]));
});

test("a type needs the programs that it names, and those in its keys", () => {
  const type = { keys, programs: () => ["ping"] };
  expect(programsNeeded({ type, keys: { script: "df | wc", binary: "/opt/my tool", note: "ls" } })).toEqual([
    { name: "ping", key: "type" },
    { name: "df", key: "script" },
    { name: "wc", key: "script" },
    { name: "/opt/my tool", key: "binary" },
  ]);
});

test("a command says what it holds", () => {
  const commands = [...CHECK_TYPES, ...CHANNEL_TYPES].filter(({ keys }) => keys.command);
  expect(commands.length).toBeGreaterThan(0);
  for (const { type, keys } of commands) expect(["shell", "program"], type).toContain(contentOf(keys.command));
});

test("no two types share a name", () => {
  for (const types of [CHECK_TYPES, CHANNEL_TYPES, RUNNERS])
    expect(new Set(types.map(({ type }) => type)).size).toBe(types.length);
});
