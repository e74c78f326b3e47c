/** A systemd timer, and the text of its units. */
import { userInfo } from "node:os";
import { join } from "node:path";
import { configHome } from "../../system/files.ts";
import { carrierOf, RUNTIME_VARIABLES } from "../../system/runtime.ts";
import { oneLine } from "../../text/text.ts";
import { SECOND } from "../../time/duration.ts";
import { findingsOn } from "../finding.ts";
import {
  ask,
  fileNameFor,
  filesIn,
  HEADER,
  locate,
  loginEnvironment,
  type Order,
  putFile,
  readIfAllowed,
  readRunCommand,
  removeFile,
  type ScheduleEntry,
  type Scheduler,
  tell,
  wordsOf,
} from "./scheduler.ts";

const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

export function systemdTimer(system: boolean): Scheduler {
  const folder = system ? "/etc/systemd/system" : join(configHome(), "systemd/user");
  const scope = system ? [] : ["--user"];
  const systemctl = (...args: string[]): Promise<string> => tell("systemctl", [...scope, ...args]);
  const timerOf = (dir: string): string => `${fileNameFor(dir)}.timer`;
  const pathOf = (dir: string, suffix: string): string => join(folder, `${fileNameFor(dir)}.${suffix}`);

  const filesFor = (order: Order): [path: string, text: string][] => {
    const service = serviceUnit(
      order,
      locate("systemd-run") ?? "systemd-run",
      system ? userInfo().username : undefined,
    );
    return Object.entries({ service, timer: timerUnit(order) }).map(([end, text]) => [pathOf(order.dir, end), text]);
  };

  /** What is wrong with the timer, in systemctl's word for it. */
  const timerFault = async (dir: string): Promise<string | undefined> => {
    for (const question of ["is-enabled", "is-active"]) {
      const { exitCode, stdout, stderr } = await ask("systemctl", [...scope, question, timerOf(dir)]);
      if (exitCode !== 0) return oneLine(stdout) || `out of reach (${oneLine(stderr)})`;
    }
    return undefined;
  };

  return {
    kind: "systemd",
    system,
    isAvailable: () => locate("systemctl") !== undefined,
    render: (order) =>
      filesFor(order)
        .map(([path, text]) => `# ${path}\n${text}`)
        .join("\n")
        .trimEnd(),

    has: async (order) => filesFor(order).every(([path, text]) => readIfAllowed(path) === text),

    async install(order) {
      // Where no manager answers, this fails before any file is written.
      await systemctl("show-environment");
      const written = filesFor(order).filter(([path, text]) => putFile(path, text));
      const isChanged = written.length > 0 || (await timerFault(order.dir)) !== undefined;
      if (isChanged) {
        await systemctl("daemon-reload");
        await systemctl("enable", timerOf(order.dir));
        await systemctl("restart", timerOf(order.dir));
      }
      if (!system) await ensureLingering();
      return isChanged;
    },

    async uninstall(dir) {
      if (readIfAllowed(pathOf(dir, "timer"))) await systemctl("disable", "--now", timerOf(dir));
      for (const suffix of ["timer", "service"]) removeFile(pathOf(dir, suffix));
      await systemctl("daemon-reload");
    },

    list: async () =>
      filesIn(folder, /^heartbeat-run.*\.service$/).flatMap((path) => {
        const where = path.replace(/service$/, "timer");
        const found = readUnits(readIfAllowed(path), readIfAllowed(where));
        return found ? { ...found, where } : [];
      }),

    async environment() {
      const { stdout } = await ask("systemctl", [...scope, "show-environment"]);
      // A value with a space or a quote in it is shown as $'…'.
      const shown = [...stdout.matchAll(/^(\w+)=(?:\$'(.*)'|(.*))$/gm)].map(([, name, quoted, plain]) => [
        name,
        plain ?? quoted?.replace(/\\(['\\])/g, "$1"),
      ]);
      return { PATH: DEFAULT_PATH, ...Object.fromEntries(shown), ...loginEnvironment(), USER: userInfo().username };
    },

    async inspect(dir) {
      const fault = await timerFault(dir);
      const linger = `the timer stops when you log out: run "loginctl enable-linger ${userInfo().username}"`;
      return [
        ...(fault ? [`${timerOf(dir)} is ${fault}: "heartbeat install" starts it again`] : []),
        ...(system || (await isLingering(userInfo().username)) ? [] : [linger]),
      ].map(findingsOn("schedule").problem);
    },
  };
}

async function isLingering(username: string): Promise<boolean> {
  if (!locate("loginctl")) return false;
  return (await ask("loginctl", ["show-user", username, "--property=Linger"])).stdout.trim() === "Linger=yes";
}

/** Without lingering, a user's timers stop at logout. */
async function ensureLingering(): Promise<void> {
  const { username } = userInfo();
  if (await isLingering(username)) return;
  const answer = locate("loginctl") ? await ask("loginctl", ["enable-linger", username]) : undefined;
  if (await isLingering(username)) return;
  const cause = answer ? oneLine(answer.stderr) || "loginctl did not enable it" : "there is no loginctl";
  throw new Error(
    `the timer is installed, but stops when you log out, since lingering is off (${cause}). Run "sudo loginctl enable-linger ${username}"`,
  );
}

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
  const once = words.map((word, index) => (index === 0 ? word : halveDollars(word)));
  const call = readRunCommand(once, {});
  const seconds = Number(/^OnUnitActiveSec=([\d.]+)$/m.exec(timer)?.[1]);
  return (
    call && { ...call, tick: Math.round(seconds * SECOND) || undefined, env: {}, ours: service.startsWith(HEADER) }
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
