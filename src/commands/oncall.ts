import * as engine from "../engine/manage/oncall.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import type { Table } from "../text/json.ts";
import { oneLine } from "../text/text.ts";
import { formatLocal, formatUtc, weekdayAt } from "../time/zone.ts";
import { defineCommand, printJson } from "./command.ts";
import { HOLD_FLAGS } from "./flags.ts";

export const oncall = defineCommand({
  name: "oncall",
  args: "[channel]",
  group: "Alerts",
  summary: "show who is on duty, or put another channel of the rota on duty for a while",
  examples: ["heartbeat oncall", 'heartbeat oncall bob --until "2031-04-09 09:00"', "heartbeat oncall --end"],
  reports: true,
  flags: {
    for: HOLD_FLAGS.for,
    until: HOLD_FLAGS.until,
    end: { usage: "--end", help: "end the swap, and go back to the rota" },
  },

  run({ args: [channel], flags, paths, json }) {
    const hasTime = flags.for !== undefined || flags.until !== undefined;
    if (flags.end && hasTime) throw new InputError("--end takes no --for or --until");
    if (hasTime && channel === undefined) throw new InputError("name the channel that takes over");
    let shown: engine.Duties;
    if (flags.end) shown = engine.unswap(paths);
    else shown = channel === undefined ? engine.showDuties(paths) : engine.swap(paths, channel, flags);
    if (json) printJson(toJson(shown));
    else print(describe(shown));
    return 0;
  },
});

function describe({ duties, zone }: engine.Duties): string {
  const time = (at: number): string => `${weekdayAt(at, zone).slice(0, 3)} ${formatLocal(at, zone)}`;
  const lines = duties.map(({ channel, since, until, isSwap }, index) =>
    index === 0
      ? `${oneLine(channel)} is on duty until ${time(until)}${isSwap ? ", by a swap" : ""}. Then:`
      : `  ${time(since)}  ${oneLine(channel)}`,
  );
  return lines.join("\n");
}

function toJson({ duties: [present, ...next] }: engine.Duties): Table {
  return {
    on_duty: present?.channel,
    until: formatUtc(present?.until),
    swap: present?.isSwap,
    next: next.map(({ channel, since, until }) => ({ channel, since: formatUtc(since), until: formatUtc(until) })),
  };
}
