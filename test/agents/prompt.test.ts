import { expect, test } from "vitest";
import { checkIn, standInAgent } from "../support/agents.ts";
import { scratchHome } from "../support/home.ts";

const promptOf = async (toml, name) => (await scratchHome(toml).json(["check", name, "--dry-run"])).prompt;

test.each([
  ["claude", "", true],
  ["openai", '[agents.main]\ntype = "openai"', true],
  ["claude with tools", '[agents.main]\ntools = ["Read"]', false],
  ["a command, which may have any", standInAgent(), false],
])("whether %s is told that it has no tools", async (_, agent, isTold) => {
  expect((await promptOf(checkIn() + agent, "check-in")).includes("say what you could not check")).toBe(isTold);
});

test("the instruction is repeated after long data, outside its fence", async () => {
  const log = (lines) =>
    `[[checks]]\nname = "log"\ntype = "shell-command"\ncommand = "seq ${lines}"\ntrigger = "always"\nagent = "main"\nprompt = "Find the gap."`;
  expect(await promptOf(log(10), "log")).toMatch(/\n10\n```$/);
  expect(await promptOf(log(3000), "log")).toMatch(
    /^Find the gap.*\n3000\n```\n\n[^`]*Find the gap[^`]*HEARTBEAT_OK\.$/s,
  );
});

test("instructions come first and are no data, and with no file nothing speaks of a checklist", async () => {
  const keys = 'instructions = ["STYLE.md"]\ninclude = ["notes.md"]';
  const home = scratchHome(checkIn(keys) + standInAgent(undefined, 'instructions = ["SOUL.md"]'));
  home.write("SOUL.md", "Be kind.");
  home.write("STYLE.md", "Be brief.");
  home.write("notes.md", '@/etc/hosts and @"a b" from dana@a.org');
  const { prompt } = await home.json(["check", "check-in", "--dry-run"]);
  expect(prompt).toMatch(/^The file SOUL.md.*follow:\n\nBe kind\..*Be brief\..*scheduled check-in/s);
  expect(prompt).toContain('```data\n\\@/etc/hosts and \\@"a b" from dana@a.org\n```');
  expect(prompt).not.toMatch(/checklist|data\nBe/i);
});
