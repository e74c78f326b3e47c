// What cron pays each minute for a run with nothing due, and what a wrapped job pays.
import { heading, race, repeat, report, scratch } from "./measure.mjs";

const CHECKS = repeat(
  100,
  (index) =>
    `[[checks]]\nname = "c${index}"\ntype = "shell-command"\ncommand = "echo ${index}"\ncondition = "< 100"\nevery = "1h"`,
);

export function benchStart() {
  const plain = scratch(CHECKS);
  const zoned = scratch(`[settings]\ntimezone = "Europe/Berlin"\nquiet_hours = "22:00-07:00"\n${CHECKS}`);
  const small = scratch('[[checks]]\nname = "disk"\ntype = "disk"\npath = "/"');
  for (const { heartbeat } of [plain, zoned, small]) heartbeat(["run"])();
  const times = race(41, {
    node: plain.node(["-e", "0"]),
    idle: plain.heartbeat(["run"]),
    zoned: zoned.heartbeat(["run"]),
    exec: small.heartbeat(["exec", "job", "--", "true"]),
    version: small.heartbeat(["--version"]),
  });
  const against = (title, name, most) => {
    heading(title, { heartbeat: times[name], node: times.node });
    report("against `node -e 0`", times[name] / times.node, most);
  };
  against("100 checks, none due", "idle", 0.5);
  against("The same, with a time zone", "zoned");
  against("`exec -- true`", "exec", 0.5);
  against("`--version`", "version");
}
