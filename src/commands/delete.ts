import { deleteService } from "../engine/manage/checks.ts";
import { print } from "../system/terminal.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";

export const remove = defineCommand({
  name: "delete",
  args: "<name>",
  group: "Manage checks",
  summary: "remove a job, or a check that was added with create; its history is kept",
  examples: ["heartbeat delete api", "heartbeat delete old-backup"],
  reports: true,

  run({ args: [wanted = ""], paths, json }) {
    const deletion = deleteService(paths, wanted);
    const name = `"${oneLine(deletion.name)}"`;
    const words = {
      check: `Deleted ${name}. "heartbeat runs" still has its history.`,
      record: `Forgot ${name}. It is watched again if it reports again.`,
      gone: `${name} was already deleted.`,
    };
    if (json) printJson({ deleted: wanted });
    else print(words[deletion.was]);
    return 0;
  },
});
