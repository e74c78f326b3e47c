import { userInfo } from "node:os";
import { join } from "node:path";
import { configHome } from "../../system/files.ts";
import { oneLine } from "../../text/text.ts";
import type { Finding } from "../finding.ts";
import { filesIn, putFile, readIfAllowed, removeFile } from "./files.ts";
import { ask, fileNameFor, locate, loginEnvironment, type Order, type Scheduler, tell } from "./scheduler.ts";
import { readUnits, serviceUnit, timerUnit } from "./units.ts";

const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

export function systemdTimer(system: boolean): Scheduler {
  const folder = system ? "/etc/systemd/system" : join(configHome(), "systemd/user");
  const scope = system ? [] : ["--user"];
  const systemctl = (...args: string[]): Promise<string> => tell("systemctl", [...scope, ...args]);
  const timerOf = (dir: string): string => `${fileNameFor(dir)}.timer`;
  const pathOf = (dir: string, suffix: string): string => join(folder, `${fileNameFor(dir)}.${suffix}`);

  const filesFor = (order: Order): [path: string, text: string][] => [
    [
      pathOf(order.dir, "service"),
      serviceUnit(order, locate("systemd-run") ?? "systemd-run", system ? userInfo().username : undefined),
    ],
    [pathOf(order.dir, "timer"), timerUnit(order)],
  ];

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
      const stopped: Finding = {
        topic: "schedule",
        level: "problem",
        text: `${timerOf(dir)} is ${fault}: "heartbeat install" starts it again`,
      };
      return [...(fault ? [stopped] : []), ...(system ? [] : await aboutLingering())];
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

async function aboutLingering(): Promise<Finding[]> {
  const { username } = userInfo();
  if (await isLingering(username)) return [];
  return [
    {
      topic: "schedule",
      level: "problem",
      text: `the timer stops when you log out: run "loginctl enable-linger ${username}"`,
    },
  ];
}
