import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { mostAgentCalls } from "../config/agent-calls.ts";
import type { FullConfig } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import { configCandidates, reading } from "../config/sources.ts";
import { isMarkdown, tomlOf } from "../config/toml.ts";
import { findWarnings } from "../config/warnings.ts";
import { findHostChecks, type HostChecks } from "../setup/host-checks.ts";
import { type Imported, readOpenClaw } from "../setup/openclaw.ts";
import { type CheckIn, starterConfig } from "../setup/starter.ts";
import { now } from "../system/clock.ts";
import { describeFileError, makeFolder, readTextSync, resolvePath } from "../system/files.ts";
import { asOwnerOf } from "../system/owner.ts";
import { print } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { LIMITS } from "../text/limits.ts";
import { plural, printable } from "../text/text.ts";
import { defineCommand } from "./command.ts";
import { commandFor, valued } from "./flags.ts";

export const init = defineCommand({
  name: "init",
  group: "Set up",
  summary: "write a first config",
  examples: [
    "heartbeat init",
    "heartbeat init --checklist ~/HEARTBEAT.md",
    "heartbeat init --from ~/.openclaw/openclaw.json",
  ],
  flags: {
    from: valued("--from <file>", "import the heartbeat settings of this OpenClaw config"),
    checklist: valued("--checklist <file>", "have an agent go through this checklist every 30 minutes"),
  },

  async run({ flags, paths }) {
    const [path] = configCandidates(paths.config);
    refuseToReplace(path);
    const imported = flags.from === undefined ? undefined : await readOpenClaw(resolvePath(flags.from, "."));
    const checkIns = withChecklist(imported?.checkIns ?? [], flags.checklist);
    const host = checkIns.length > 0 ? { found: [], leftOut: [] } : await findHostChecks();
    const { randomBytes } = await import("node:crypto");
    const random = (): string => randomBytes(8).toString("hex");
    const [topic, replyTopic] = [`heartbeat-${random()}`, `replies-${random()}`];
    const toml = starterConfig({ ...imported, checkIns, hostChecks: host.found, topic, replyTopic });
    const text = isMarkdown(path) ? `\`\`\`toml\n${toml}\`\`\`\n` : toml;
    const config = parseConfig(path, [{ path, text }], process.env);
    try {
      asOwnerOf(dirname(path), () => {
        makeFolder(dirname(path), 0o700);
        writeFileSync(path, text, { flag: "wx", mode: 0o600 });
      });
    } catch (error) {
      throw new Error(`cannot write ${path}: ${describeFileError(error)}`);
    }

    const lines = [
      `Wrote ${config.path}`,
      ...(checkIns.length > 0 ? describeCheckIns(config, checkIns, paths.dir) : describeHost(host)),
      ...(imported ? describeImport(imported) : []),
      "",
      "Next:",
      ...channelSteps(topic, imported).map((step, index) => `  ${index + 1}. ${step}`),
      `  3. ${commandFor("install", paths)}`,
      `  4. ${commandFor("test-alert", paths)}`,
    ];
    print(printable(lines.join("\n")));
    return 0;
  },
});

function channelSteps(topic: string, imported?: Imported): string[] {
  if (!imported?.telegram)
    return [
      `In the ntfy app on your phone, subscribe to the topic ${topic}`,
      "Uncomment the ntfy channel at the end of the config, or add another channel",
    ];
  const chat = imported.telegram.chat ? "" : " and TELEGRAM_CHAT_ID=…";
  return [
    `To keep using your Telegram bot, put TELEGRAM_BOT_TOKEN=…${chat} in secrets.env, beside the config. No token was copied.`,
    "Uncomment env_file and the Telegram channel in the config, or add another channel",
  ];
}

function describeHost({ found, leftOut }: HostChecks): string[] {
  const width = Math.max(...found.map(({ name }) => name.length));
  return [
    "It has examples of what else to watch, and these checks:",
    ...found.map(({ name, result }) => `  ${name.padEnd(width)}  ${result.status.padEnd(8)}  ${result.message}`),
    ...leftOut.map(({ name, reason }) => `Left out "${name}": ${reason}`),
  ];
}

function describeCheckIns(config: FullConfig, checkIns: CheckIn[], dir: string): string[] {
  const calls = mostAgentCalls(config, now()).reduce((sum, { most }) => sum + most, 0);
  const isOn = (name: string): boolean => config.checks.get(name)?.enabled === true;
  return [
    ...checkIns.map(({ name, checklist, keys }) =>
      isOn(name)
        ? `"${name}" gives ${checklist} to an agent every ${keys.every}.`
        : `"${name}" is turned off, as it was in OpenClaw. Its checklist is ${checklist}.`,
    ),
    ...checkIns.flatMap(({ name, keys }) =>
      keys.target === "none" ? `Its target is "none", so the findings of "${name}" reach no channel.` : [],
    ),
    `The agent is the Claude CLI, with no tools unless its [agents] entry grants them: at most ${plural(calls, "call")} a day.`,
    ...findWarnings(config, dir, now()).map((warning) => `warning: ${warning}`),
  ];
}

function describeImport({ blocks, dropped }: Imported): string[] {
  const places = blocks.length > 0 ? blocks : ["agents.defaults.heartbeat"];
  return [
    "",
    blocks.length > 0 ? `Read ${blocks.join(", ")}.` : "That file has no heartbeat block, so the defaults are used.",
    ...(dropped.length > 0 ? ["Not carried over:", ...dropped.map((setting) => `  ${setting}`)] : []),
    `Turn OpenClaw's own heartbeat off, or you pay for both: set every: "0m" in ${places.join(" and ")}.`,
    'Where it has become an automation, use "openclaw automations disable".',
  ];
}

function refuseToReplace(path: string): void {
  if (existsSync(path)) throw new InputError(`${path} exists already. Edit it, or name a new file with --config`);
  const order = configCandidates(undefined);
  const hidden = order.includes(path) && order.slice(order.indexOf(path) + 1).find(isConfig);
  if (hidden)
    throw new InputError(`there is a config at ${hidden}, which a new one at ${path} would hide. Edit that one`);
}

/** A HEARTBEAT.md with no TOML in it is a checklist. One that cannot be read may be a config. */
function isConfig(path: string): boolean {
  try {
    const text = existsSync(path) ? readTextSync(path, LIMITS.config) : undefined;
    return text !== undefined && (!isMarkdown(path) || tomlOf({ path, text }).trim() !== "");
  } catch {
    return true;
  }
}

function withChecklist(checkIns: CheckIn[], given: string | undefined): CheckIn[] {
  if (given === undefined) return checkIns;
  if (checkIns.length > 1)
    throw new InputError(
      `--checklist names one file, but ${checkIns.length} agents have a heartbeat, each with its own`,
    );
  const checklist = resolvePath(given, ".");
  reading(`the checklist ${checklist}`, () => readTextSync(checklist, LIMITS.checklist));
  return [{ name: "check-in", keys: { every: "30m" }, ...checkIns[0], checklist }];
}
