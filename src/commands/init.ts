import { mostAgentCalls } from "../config/agent-calls.ts";
import { findWarnings } from "../config/warnings.ts";
import { text } from "../schema/fields.ts";
import type { HostChecks } from "../setup/host-checks.ts";
import type { Written } from "../setup/init.ts";
import type { Imported } from "../setup/openclaw.ts";
import { now } from "../system/clock.ts";
import { print } from "../system/terminal.ts";
import { plural, printable } from "../text/text.ts";
import { defineCommand } from "./command.ts";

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
    from: {
      usage: "--from <file>",
      help: "import the heartbeat settings of an OpenClaw config",
      field: text("A file."),
    },
    checklist: { usage: "--checklist <file>", help: "have an agent go through this checklist", field: text("A file.") },
  },

  async run({ flags, paths }) {
    const [{ writeFirstConfig }, { commandFor }] = [await import("../setup/init.ts"), await import("./next-step.ts")];
    const written = await writeFirstConfig({ ...flags, config: paths.config });
    const { config, checkIns, host, imported } = written;
    const lines = [
      `Wrote ${config.path}`,
      ...(checkIns.length > 0 ? describeCheckIns(written, paths.dir) : describeHost(host)),
      ...(imported ? describeImport(imported) : []),
      "",
      "Next:",
      ...channelSteps(written).map((step, index) => `  ${index + 1}. ${step}`),
      `  3. ${commandFor("install", paths)}`,
      `  4. ${commandFor("test-alert", paths)}`,
    ];
    print(printable(lines.join("\n")));
    return 0;
  },
});

function channelSteps({ topic, imported }: Written): string[] {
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

function describeCheckIns({ config, checkIns }: Written, dir: string): string[] {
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
