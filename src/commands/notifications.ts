import { listNotifications } from "../engine/report/notifications.ts";
import { notificationsJson, renderNotifications } from "../output/notifications.ts";
import { terminalStyle } from "../output/style.ts";
import { print } from "../system/terminal.ts";
import { complain, defineCommand, printJson } from "./command.ts";
import { limitFlag } from "./flags.ts";

export const notifications = defineCommand({
  name: "notifications",
  group: "Alerts",
  summary: "list all alerts and other notices, sent or not",
  examples: ["heartbeat notifications --limit 20", "heartbeat notifications --unread"],
  reports: true,
  flags: {
    unread: { usage: "--unread", help: "only the notices that are new since the last --unread" },
    limit: limitFlag("all"),
  },

  run({ flags: { unread, limit }, paths, json }) {
    const found = listNotifications(paths, { unread, limit, markRead: true });
    const { entries, more, snapshot } = found;
    for (const fault of snapshot.faults ?? []) complain(fault);
    if (json) printJson(notificationsJson(found));
    else if (entries.length === 0) print(unread ? "Nothing new." : "No notices yet.");
    else {
      const rest = more > 0 ? `\n(${more} ${unread ? "more are unread" : "earlier ones are left out"})` : "";
      print(renderNotifications(entries, snapshot, terminalStyle()) + rest);
    }
    return 0;
  },
});
