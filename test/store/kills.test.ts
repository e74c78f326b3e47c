// The real store, stopped at each of its writes in turn. What a kill leaves is the folder as it is at that moment.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, test } from "vitest";
import { ofKind } from "../../src/core/model/events.ts";
import { foldLog } from "../../src/core/model/history.ts";
import { tick } from "../../src/engine/run/tick.ts";
import { virtualWorld } from "../../src/engine/simulate/virtual-world.ts";
import { folderStore } from "../../src/store/folder-store.ts";
import { readEvents } from "../../src/store/log/read.ts";
import { MINUTE } from "../../src/time/duration.ts";
import { scratchFolder } from "../support/home.ts";
import { channel, check, world } from "../support/world.ts";

const { config, now: START } = world(check("web", 'every = "1m"') + channel("ops")).snapshot();

/** Adds the ids of the notices that it sends to `sent`. */
function run(dir, minute, status, sent) {
  const probe = () => ({ status, message: status });
  const send = (_channel, { notices }) => {
    sent.push(...notices.map(({ id }) => id));
    return { accepted: notices };
  };
  const now = START + minute * MINUTE;
  return tick(virtualWorld(folderStore(dir), { run: `run-${minute}`, now, config, probe, send }));
}

/** Calls `stop` before each change to a file, and halfway through each write. */
async function stoppingAtWrites(stop, work) {
  const { appendFileSync, writeFileSync, renameSync, truncateSync } = fs;
  const real = { appendFileSync, writeFileSync, renameSync, truncateSync };
  let isInside = false;
  for (const name of Object.keys(real)) {
    fs[name] = (file, data, ...rest) => {
      if (isInside) return real[name](file, data, ...rest);
      isInside = true;
      try {
        stop();
        if (name !== "appendFileSync") return real[name](file, data, ...rest);
        real[name](file, data.slice(0, data.length >> 1));
        stop();
        return real[name](file, data.slice(data.length >> 1));
      } finally {
        isInside = false;
      }
    };
  }
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  }
}

test.each([
  ["failed", "ok", ["failed"]],
  ["ok", "failed", ["failed", "recovered"]],
])("wherever a run that finds a check %s is killed, the log lists what is sent", async (status, before, changes) => {
  const [dir, copies, sent, kills] = [scratchFolder(), scratchFolder(), [], []];
  await run(dir, 0, before, sent);
  const stop = () => {
    const copy = `${copies}/${kills.length}`;
    fs.cpSync(dir, copy, { recursive: true });
    kills.push({ copy, sent: [...sent] });
  };
  await stoppingAtWrites(stop, () => run(dir, 1, status, sent));
  expect(kills.length).toBeGreaterThan(30);
  expect(new Set(kills.map(({ sent }) => sent.length)).size).toBe(2);

  for (const [index, { copy, sent }] of kills.entries()) {
    const { errors } = await run(copy, 2, status, sent);
    const events = readEvents(copy);
    const notices = foldLog(ofKind("notice", events));
    expect(
      {
        errors,
        listed: notices.map(({ notice }) => notice.id),
        deliveries: notices.map(({ deliveries }) => deliveries.length),
        changes: events.map(({ kind }) => kind).filter((kind) => kind === "failed" || kind === "recovered"),
      },
      `kill ${index}`,
    ).toEqual({ errors: [], listed: [...new Set(sent)], deliveries: changes.map(() => 1), changes });
  }
});
