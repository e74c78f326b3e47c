import { sendTestAlert } from "../engine/run/test-alert.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { findUnderScheduler } from "../setup/judge-config.ts";
import { print, printError } from "../system/terminal.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";

export const testAlert = defineCommand({
  name: "test-alert",
  args: "[channel]",
  group: "Set up",
  summary: "send a test message to each channel",
  examples: ["heartbeat test-alert", "heartbeat test-alert ops", "heartbeat test-alert --wait"],
  reports: true,
  flags: { wait: { usage: "--wait", help: "send buttons too, and wait up to 2 minutes for a reply" } },

  async run({ args: [name], flags, paths, json }) {
    const say = json ? printError : print;
    const onWaiting = (channel: string, words: string): void => say(`Waiting for ${oneLine(channel)}: ${words}.`);
    const sent = await sendTestAlert(paths, name, say, findUnderScheduler, flags.wait ? onWaiting : undefined);
    const failed = sent.some(({ error, reply }) => (error ?? reply?.error) !== undefined);
    if (json) {
      printJson({
        channels: sent.map(({ channel, type, error = null, warning, reply }) => ({
          name: channel,
          type,
          delivered: error === null,
          error,
          warning,
          reply: reply && { words: reply.words ?? null, error: reply.error ?? null },
        })),
      });
      return failed ? 1 : 0;
    }
    const style = terminalStyle();
    for (const { channel, error, warning, reply } of sent) {
      const verdict = error === undefined ? paint(style, "ok", "sent  ") : paint(style, "failed");
      print(`${verdict}  ${[oneLine(channel), error ?? warning].filter(Boolean).join(": ")}`);
      if (reply?.words) print(`${paint(style, "ok", "heard ")}  ${oneLine(channel)}: "${oneLine(reply.words)}"`);
      else if (reply) print(`${paint(style, "failed")}  ${oneLine(channel)}: ${reply.error}`);
    }
    if (failed) print('\nNext: fix that channel in the config, and run "heartbeat test-alert" again.');
    else if (sent.every(({ type }) => type === "console"))
      print("\nNext: add a [[channels]] entry, such as ntfy, so that alerts reach your phone.");
    else if (flags.wait) print('\nNext: "heartbeat doctor" tells whether the scheduler will get as far.');
    else print('\nNext: see that it has arrived. Then "heartbeat doctor" tells whether the scheduler will get as far.');
    return failed ? 1 : 0;
  },
});
