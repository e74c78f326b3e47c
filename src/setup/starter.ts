/** The text of a first config. */
import { stringify } from "smol-toml";
import { DEFAULT_RUNNER } from "../agents/index.ts";
import { DEFAULT_AGENT } from "../config/agents.ts";
import { escapeVariables } from "../config/variables.ts";
import { mapStrings, type Table } from "../text/json.ts";
import type { HostCheck } from "./host-checks.ts";

/** An `agent` check. */
export interface CheckIn {
  name: string;
  checklist: string;
  keys: Table;
  agent?: { id: string; keys: Table };
}

interface Starter {
  checkIns: CheckIn[];
  /** Written where there are no check-ins. */
  hostChecks: HostCheck[];
  timezone?: string;
  telegram?: { chat?: string };
  /** For ntfy. It is the only secret that a public server asks for. */
  topic: string;
  replyTopic: string;
}

const EXAMPLES = `## A site that must answer:
# [[checks]]
# name = "website"
# type = "url-health"
# url = "https://example.org"
# fail_after = 2

## A job that must keep running. Wrap it: heartbeat exec backup -- ./backup.sh
# [[services]]
# name = "backup"
# max_age = "26h"`;

export function starterConfig({ checkIns, hostChecks, timezone, telegram, topic, replyTopic }: Starter): string {
  return `## After an edit, run "heartbeat validate".

${toToml({ settings: { tick: "1m", timezone } })}
# quiet_hours = "22:00-07:00"${telegram ? '\n# env_file = "secrets.env"' : ""}

${checkIns.length > 0 ? checkInsToml(checkIns) : hostChecksToml(hostChecks)}
${telegram ? telegramOffer(telegram.chat) : ""}
## Alerts on your phone: subscribe to this topic in the ntfy app, and uncomment these five lines.
## Whoever knows the topic can read them, and press their buttons.
# [[channels]]
# type = "ntfy"
# url = "https://ntfy.sh"
# topic = "${topic}"
# reply_topic = "${replyTopic}"
`;
}

function hostChecksToml(hostChecks: HostCheck[]): string {
  const checks = hostChecks.map(({ name, type: { type }, keys, policy }) => ({
    name,
    type,
    ...keys,
    every: "5m",
    ...policy,
  }));
  return checks.length > 0 ? `${toToml({ checks })}\n\n${EXAMPLES}` : EXAMPLES;
}

function checkInsToml(checkIns: CheckIn[]): string {
  const checks = checkIns.map(({ name, checklist, agent, keys }) => ({
    name,
    type: "agent",
    agent: agent?.id === DEFAULT_AGENT ? undefined : agent?.id,
    checklist,
    ...keys,
  }));
  const agents = checkIns.flatMap(({ agent }) => (agent ? [[agent.id, { type: DEFAULT_RUNNER, ...agent.keys }]] : []));
  return toToml({ checks, agents: agents.length > 0 ? Object.fromEntries(agents) : undefined });
}

function telegramOffer(chat: string | undefined): string {
  return `
## Alerts through your Telegram bot: put the variables below in secrets.env, beside this file.
## Then uncomment env_file above, and these four lines.
# [[channels]]
# type = "telegram"
# token = "\${TELEGRAM_BOT_TOKEN}"
# chat_id = "${chat ?? `\${TELEGRAM_CHAT_ID}`}"
`;
}

/** A `${NAME}` in a prompt or a path is text, and stays so. */
function toToml(table: Table): string {
  return stringify(mapStrings(table, escapeVariables)).trim();
}
