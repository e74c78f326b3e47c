import * as engine from "../engine/manage/ack.ts";
import { ackChangeJson } from "../output/ack.ts";
import { text } from "../schema/fields.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";

export const ack = defineCommand({
  name: "ack",
  args: "<name>",
  group: "Alerts",
  summary: "acknowledge an incident, which stops its reminders and escalation",
  examples: ['heartbeat ack root-disk --note "larger disk ordered"', "heartbeat ack root-disk --undo"],
  reports: true,
  flags: {
    note: { usage: "--note <text>", help: "a note that status and explain will show", field: text("") },
    undo: { usage: "--undo", help: "remove the acknowledgement" },
  },

  run({ args: [wanted = ""], flags, paths, json }) {
    if (flags.undo && flags.note !== undefined) throw new InputError("--undo takes no --note");
    const { name, incident } = engine.ack(paths, wanted, flags);
    if (json) printJson({ name, ...ackChangeJson(incident) });
    else if (flags.undo) print(`"${oneLine(name)}" is not acknowledged now. Reminders and escalation go on.`);
    else print(`Acknowledged "${oneLine(name)}". You will hear of it again when it gets worse or recovers.`);
    return 0;
  },
});
