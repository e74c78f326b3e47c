/** The text of a service and its timer. */
import { carrierOf, RUNTIME_VARIABLES } from "../../system/runtime.ts";
import { SECOND } from "../../time/duration.ts";
import { HEADER } from "./files.ts";
import { type Order, readRunCommand, type ScheduleEntry, wordsOf } from "./scheduler.ts";

/** Without it, systemd ends all that a run's commands have left in the background, such as a daemon that was restarted. */
const SPARE_BACKGROUND = "--property=KillMode=process";

/** `user` is whom the machine's own manager is to run it as. */
export function serviceUnit(order: Order, systemdRun: string, user?: string): string {
  const handOver = [
    systemdRun,
    user === undefined ? "--user" : `--uid=${user}`,
    "--collect",
    "--quiet",
    "--description=heartbeat run",
    "--property=SyslogIdentifier=heartbeat",
    SPARE_BACKGROUND,
    `--property=RuntimeMaxSec=${Math.ceil(order.cap / SECOND)}`,
  ];
  // systemd puts in the manager's value as it starts this unit.
  const shield = RUNTIME_VARIABLES.map((name) => `--setenv=${carrierOf(name)}=\${${name}} --setenv=${name}=`);
  // The transient unit expands variables in its arguments a second time, though not in the program's path.
  const run = wordsOf(order).map((word, index) => (index === 0 ? word : doubleDollars(word)));
  return `${HEADER}
[Unit]
Description=Start a heartbeat run
StartLimitIntervalSec=0

[Service]
Type=oneshot
TimeoutStartSec=60
# A timer never starts a second copy of its service, so each run gets a unit of its own: a slow one holds up nothing.
ExecStart=${[...handOver.map(quoteForUnit), ...shield, "--", ...run.map(quoteForUnit)].join(" ")}
`;
}

export function timerUnit({ tick }: Order): string {
  return `${HEADER}
[Unit]
Description=Start a heartbeat run every tick

[Timer]
OnActiveSec=1
OnUnitActiveSec=${tick / SECOND}
AccuracySec=1s

[Install]
WantedBy=timers.target
`;
}

export function readUnits(service: string, timer: string): Omit<ScheduleEntry, "where"> | undefined {
  const command = /^ExecStart=.*? -- (.*)/m.exec(service)?.[1] ?? "";
  const words = (command.match(/"(?:\\.|[^"\\])*"|\S+/g) ?? []).map(unquote);
  const call = readRunCommand(
    words.map((word, index) => (index === 0 ? word : halveDollars(word))),
    {},
  );
  const seconds = Number(/^OnUnitActiveSec=([\d.]+)$/m.exec(timer)?.[1]);
  return (
    call && {
      ...call,
      tick: Math.round(seconds * SECOND) || undefined,
      env: {},
      ours: service.startsWith(HEADER),
    }
  );
}

function quoteForUnit(word: string): string {
  const escaped = doubleDollars(word).replaceAll("%", "%%");
  return /^[\w/.=-]+$/.test(word) ? word : `"${escaped.replace(/["\\]/g, "\\$&")}"`;
}

function unquote(word: string): string {
  const inner = word.replace(/^"(.*)"$/, "$1").replace(/\\(.)/g, "$1");
  return halveDollars(inner).replaceAll("%%", "%");
}

function doubleDollars(word: string): string {
  return word.split("$").join("$$");
}

function halveDollars(word: string): string {
  return word.split("$$").join("$");
}
