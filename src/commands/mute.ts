import * as engine from "../engine/manage/mute.ts";
import { print } from "../system/terminal.ts";
import { formatNear, formatUtc } from "../time/zone.ts";
import { defineCommand, printJson } from "./command.ts";
import { assertEnds, assertNamesOrAll, describeSubjects, HOLD_FLAGS } from "./flags.ts";

export const mute = defineCommand({
  name: "mute",
  args: "[names...]",
  group: "Alerts",
  summary: "pause the alerts and on_fail of some or all services for a while",
  examples: [
    'heartbeat mute website --for 2h --reason "moving servers"',
    "heartbeat mute shop api --until 07:00",
    "heartbeat mute --all --for 30m",
  ],
  reports: true,
  flags: HOLD_FLAGS,

  run({ args, flags, paths, json }) {
    assertNamesOrAll(args, flags.all);
    assertEnds(flags);
    const muting = engine.mute(paths, args, flags);
    const effect = "Checks go on, but on_fail does not run; you are alerted about anything that still fails then.";
    if (json) printJson(toJson(muting));
    else print(`Muted ${subject(muting)} until ${end(muting)}. ${effect}`);
    return 0;
  },
});

export const unmute = defineCommand({
  name: "unmute",
  args: "[names...]",
  group: "Alerts",
  summary: "end the mute of some or all services",
  examples: ["heartbeat unmute website", "heartbeat unmute --all"],
  reports: true,
  flags: { all: { usage: "--all", help: "every mute (the default)" } },

  run({ args, flags, paths, json }) {
    if (args.length > 0) assertNamesOrAll(args, flags.all);
    const muting = engine.unmute(paths, args);
    const stays = `${muting.names.length > 1 ? "stay" : "stays"} muted with all the rest`;
    if (json) printJson(toJson(muting));
    else if (muting.until === undefined) print(`Unmuted ${subject(muting)}.`);
    else print(`${subject(muting)} ${stays} until ${end(muting)}; "heartbeat unmute --all" lifts that.`);
    return 0;
  },
});

const subject = ({ names }: engine.Muting): string => describeSubjects(names);
const end = ({ until = 0, now, zone }: engine.Muting): string => formatNear(until, now, zone);

function toJson({ names, until }: engine.Muting): unknown {
  return { name: names[0] ?? null, names, muted_until: formatUtc(until) };
}
