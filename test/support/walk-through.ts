/** Follows docs/getting-started.md as its reader would, and expects the output that the page shows. */
import { execFile } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { BIN, SYSTEM_PATH } from "./home.ts";
import { fencesOf, textOf } from "./manual.ts";
import { scheduledHome } from "./schedulers.ts";

const TOPIC = /(heartbeat|replies)-[\da-f]{16}/g;
/** What depends on the machine: its disks, memory and load, and whether it runs cron or has Node in a version manager. */
const ABOUT_THE_HOST =
  /^(\W+([\w-]+-disk(-\d+)?|memory|load) |Left out |warning.*(no cron process|upgrade may remove)).*\n/gm;
/** In place of the checks that `init` writes, which would alert on a busy machine. */
const STEADY_CHECKS = `[[checks]]
name = "{item}"
type = "shell-command"
for_each = ["root-disk", "memory", "load"]
command = "true"
`;

interface Ntfy {
  url: string;
  /** The texts that have arrived so far. */
  messages: (topic: string) => Promise<string[]>;
}

/** Resolves to the number of messages that reached the phone. */
export async function followWalkThrough(ntfy: Ntfy): Promise<number> {
  const { home, env, read, write, inHome, crontab } = scheduledHome();
  const touch = SYSTEM_PATH.split(":").map((folder) => join(folder, "touch"));
  symlinkSync(touch.find(existsSync), inHome("bin/touch"));
  symlinkSync(BIN, inHome("bin/heartbeat"));
  const clock = { HEARTBEAT_TEST_CLOCK_STOPPED: "1" };
  const start = Date.parse("2031-04-07T09:00Z");
  let now = start;
  let topic: string;
  const shown = [];

  const shell = async (command) => {
    const options = { cwd: home, env: { ...env, ...clock, HEARTBEAT_TEST_NOW: `${now}` } };
    const script = `exec 2>&1; ${command} || echo "exit $?"`;
    return (await promisify(execFile)("/bin/sh", ["-c", script], options)).stdout;
  };
  const comparable = (text) =>
    text
      .replaceAll(home, "/home/me")
      .replace(new RegExp(`^(\\[?)${hostname()}(?=]| ·)`), "$1web-1")
      .replace(TOPIC, "TOPIC")
      .replace(ABOUT_THE_HOST, "")
      // Any warning that is not about the host still shows as a line of its own.
      .replace(/^\d warnings? found\.$/m, "No problem found.");

  const follow = {
    /** `npm test` has built it, and the link above stands for the copy. */
    sh: (code) => expect(code).toMatch(/^npm run build:exe\nsudo install dist\/heartbeat \S+\n$/),
    async console(code) {
      for (const [, command, output] of code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
        expect(comparable(await shell(command)), command).toBe(comparable(output));
    },
    toml(code) {
      const config = read("heartbeat.toml");
      if (!code.startsWith("[[channels]]")) return write("heartbeat.toml", `${config}\n${code}`);
      const uncommented = config.split("\n").slice(-6).join("\n").replace(/^# /gm, "");
      expect(comparable(uncommented)).toBe(comparable(code));
      [topic] = uncommented.match(TOPIC);
      const channel = uncommented.replace(/^url = .*/m, `url = "${ntfy.url}"`);
      write("heartbeat.toml", config.slice(0, config.indexOf("[[checks]]")) + STEADY_CHECKS + channel);
    },
    async text(code) {
      shown.push(code.trim());
      expect((await ntfy.messages(topic)).map(comparable)).toEqual(shown);
    },
  };

  for (const [index, part] of textOf("docs/getting-started.md")
    .split(/^(?:Wait|Within) a minute/m)
    .entries()) {
    if (index > 0) {
      now = start + index * 60_000;
      expect(await shell(crontab().replace(/^[* ]+| #.*\n/g, ""))).toBe("");
      // The reader looks after the run. At its very instant there would be no uptime yet.
      now += 500;
    }
    for (const { language, code } of fencesOf(part)) await follow[language](code);
  }
  return shown.length;
}
