import { isTable, type Table } from "../../text/json.ts";
import { each, eachValue, renamed } from "./tables.ts";

export function toVersion2(state: Table): Table {
  const services = each(state.services, ({ links, config, incident, check, ...service }) => ({
    ...service,
    configPath: config,
    check: isTable(check) ? { ...check, runs: undefined } : check,
    incident: renamed(incident, "turns", "revision"),
    subscriptions: each(links, toSubscription),
  }));
  const channels = eachValue(state.channels, (channel) => renamed(channel, "lease", "claim"));
  return { ...state, services, channels };
}

function toSubscription({ told, ...link }: Table): Table {
  if (!isTable(told)) return { ...link, phase: "untold" };
  const { over, unansweredClears: unanswered, ...alert } = told;
  const lastAlert = renamed(alert, "escalatedAt", "worsenedAt");
  if (over) return { ...link, lastAlert, phase: over === "announced" ? "cleared" : "lapsed" };
  return unanswered ? { ...link, lastAlert, phase: "clearing", unanswered } : { ...link, lastAlert, phase: "alerted" };
}
