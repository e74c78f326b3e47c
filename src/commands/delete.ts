import { deleteServices } from "../engine/manage/checks.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand } from "./command.ts";
import { forAllNames } from "./each-name.ts";

export const remove = defineCommand({
  name: "delete",
  args: "<name>",
  group: "Manage checks",
  summary: "remove a job, a host, or a check that was added with create; its history is kept",
  examples: ["heartbeat delete api", "heartbeat delete old-backup"],
  reports: true,

  run: (invocation) =>
    forAllNames(invocation, "services", async function* (names, isOneOfMany) {
      for (const deletion of deleteServices(invocation.paths, names)) {
        const name = `"${oneLine(deletion.name)}"`;
        const words = {
          check: `Deleted ${name}. "heartbeat runs" still has its history.`,
          record: `Forgot ${name}. It is watched again if it reports again.`,
          // It has gone with its host.
          gone: isOneOfMany ? "" : `${name} was already deleted.`,
        };
        yield { json: () => ({ deleted: deletion.wanted }), text: () => words[deletion.was] };
      }
    }),
});
