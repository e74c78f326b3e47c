import { sendTestAlert } from "../engine/run/test-alert.ts";
import { paint, terminalStyle } from "../output/style.ts";
import { findUnderScheduler } from "../setup/terminal-only.ts";
import { print, printError } from "../system/terminal.ts";
import { oneLine } from "../text/text.ts";
import { defineCommand, printJson } from "./command.ts";

export const testAlert = defineCommand({
  name: "test-alert",
  args: "[channel]",
  group: "Set up",
  summary: "send a test message to each channel",
  examples: ["heartbeat test-alert", "heartbeat test-alert ops"],
  reports: true,

  async run({ args: [name], paths, json }) {
    const sent = await sendTestAlert(paths, name, json ? printError : print, findUnderScheduler);
    const failed = sent.some(({ error }) => error !== undefined);
    if (json) {
      printJson({
        channels: sent.map(({ channel, type, error = null, warning }) => ({
          name: channel,
          type,
          delivered: error === null,
          error,
          warning,
        })),
      });
      return failed ? 1 : 0;
    }
    const style = terminalStyle();
    for (const { channel, error, warning } of sent) {
      const verdict = error === undefined ? paint(style, "ok", "sent  ") : paint(style, "failed");
      print(`${verdict}  ${[oneLine(channel), error ?? warning].filter(Boolean).join(": ")}`);
    }
    if (failed) print('\nNext: fix that channel in the config, and run "heartbeat test-alert" again.');
    else if (sent.every(({ type }) => type === "console"))
      print("\nNext: add a [[channels]] entry, such as ntfy, so that alerts reach your phone.");
    else print('\nNext: see that it has arrived. Then "heartbeat doctor" tells whether the scheduler will get as far.');
    return failed ? 1 : 0;
  },
});
