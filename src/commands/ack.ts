import * as engine from "../engine/manage/ack.ts";
import { ackChangeJson } from "../output/ack.ts";
import { period } from "../schema/fields.ts";
import { personName } from "../system/accounts.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";
import { valued } from "./flags.ts";

export const ack = defineCommand({
  name: "ack",
  args: "<names...>",
  group: "Alerts",
  summary: "acknowledge incidents, which stops their reminders and escalation",
  examples: [
    'heartbeat ack root-disk --note "larger disk ordered"',
    "heartbeat ack web db --for 2h --by bob",
    "heartbeat ack root-disk --undo",
  ],
  reports: true,
  flags: {
    note: valued("--note <text>", "a note for everyone who had the alert"),
    for: valued("--for <duration>", "how long, such as 2h (default: 24h if failed, or else no limit)", period("")),
    by: valued("--by <name>", "who takes it (default: you)"),
    undo: { usage: "--undo", help: "remove the acknowledgement" },
  },

  run({ args, flags, paths, json }) {
    for (const flag of ["note", "for"] as const)
      if (flags.undo && flags[flag] !== undefined) throw new InputError(`--undo takes no --${flag}`);
    const changes = engine.ack(paths, args, { ...flags, by: flags.by ?? personName() });
    const all = changes.map((change) => ({ name: change.name, ...ackChangeJson(change) }));
    if (json) printJson({ ...all[0], acks: all });
    else print(changes.map(describe).join("\n"));
    return 0;
  },
});

function describe({ name, ack, ends }: engine.AckChange): string {
  if (!ack) return `"${oneLine(name)}" is not acknowledged now. Reminders and escalation go on.`;
  return ends
    ? `Acknowledged "${oneLine(name)}" until ${ends}. You will hear of it again then, or when it gets worse or recovers.`
    : `Acknowledged "${oneLine(name)}". You will hear of it again when it gets worse or recovers.`;
}
