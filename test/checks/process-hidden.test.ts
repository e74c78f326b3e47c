import { expect, test, vi } from "vitest";
import { processCheck } from "../../src/checks/process.ts";
import { listProcesses } from "../../src/system/process-table.ts";
import { probe } from "../support/probe.ts";

// The table as hidepid leaves it: process 1 exists, and is not listed.
vi.mock("../../src/system/process-table.ts", () => ({ listProcesses: vi.fn(), belongsToAnother: (pid) => pid === 1 }));

function look(names, keys, memo?) {
  const entry = (name) => ({ pid: 99_999_999, parent: 1, state: "S", name, args: [name], memory: 1 });
  vi.mocked(listProcesses).mockResolvedValue(names.map(entry));
  return probe(processCheck, keys, { memo });
}

test.each([{}, { max_count: 0 }])("a process that may be hidden is neither dead nor absent (%j)", async (limits) => {
  expect(await look([], { process: "nginx", ...limits })).toMatchObject({
    status: "failed",
    message: expect.stringContaining("cannot tell"),
    proves: "nothing",
  });
});

test("a process that was seen is known to have ended", async () => {
  const { status, memo } = await look(["worker"], { process: "worker" });
  expect(status).toBe("ok");
  const gone = await look([], { process: "worker" }, memo);
  expect([gone.message, gone.proves]).toEqual(['"worker" is not running', undefined]);
  expect((await look([], { process: "other" }, memo)).proves).toBe("nothing");
});
