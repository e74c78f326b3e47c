import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { addToInbox, inboxPath } from "../../src/store/inbox.ts";
import { scratchFolder } from "../support/home.ts";

test("reports of one millisecond sort as they were written, though the first sender is the older process", () => {
  const dir = scratchFolder();
  const sinceStart = vi.spyOn(process.hrtime, "bigint");
  onTestFinished(() => sinceStart.mockRestore());
  for (const [message, age] of Object.entries({ first: 9000n, second: 20n })) {
    sinceStart.mockReturnValue(age);
    addToInbox(dir, { at: 1, message });
  }
  const names = readdirSync(inboxPath(dir)).filter((name) => !name.startsWith("."));
  const messages = names.sort().map((name) => JSON.parse(readFileSync(join(inboxPath(dir), name), "utf8")).message);
  expect(messages).toEqual(["first", "second"]);
});
