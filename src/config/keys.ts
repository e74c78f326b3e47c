/** The keys of every table, apart from those that belong to a type. */

import * as v from "valibot";
import { parseLimit } from "../core/model/attempts.ts";
import { parseRuntimeLimit } from "../core/model/slow-runs.ts";
import { parseTrigger } from "../core/model/trigger.ts";
import { holding } from "../schema/content.ts";
import {
  choice,
  duration,
  flag,
  list,
  number,
  oneOrMore,
  optional,
  parsed,
  period,
  seconds,
  text,
  textOrNumber,
  textTable,
  url,
  windows,
} from "../schema/fields.ts";
import { parseJobSchedule, parseSchedule } from "../time/cron.ts";
import { SECOND } from "../time/duration.ts";
import { STATUS_PAGE, withSpellings } from "./spellings.ts";
import { atLeast, count, countOrShare, date, distinct, labels, name, note, title, zone } from "./values.ts";

const schedule = parsed(text('A cron expression, such as "0 3 * * *".'), parseSchedule);
const type = text("Its type.");

export const SETTINGS_KEYS = withSpellings({
  dir: optional(holding("prose", text("Where records and state are kept. Default: ~/.heartbeats."))),
  timezone: optional(zone("The time zone, such as Europe/Berlin. Default: the host's.")),
  tick: optional(atLeast(SECOND, "The time between runs, under a scheduler or `run --loop`. At least 1 s.")),
  quiet_hours: optional(windows("The hours in which only urgent notices are sent. Others wait.")),
  quiet_summary: optional(
    flag("Report incidents that began and ended in any hold (true) or in none (false). Default: in quiet hours."),
  ),
  default_cooldown_minutes: optional(
    number("Minutes between alerts about one service. With 0, every failed result sends one."),
  ),
  recovery_notices: optional(flag("Send a notice when a service recovers."), true),
  conversation_token: optional(textOrNumber("The default room of a talk channel.")),
  deadman_url: optional(url("A URL to ping after each run, so that an outside service notices when heartbeat stops.")),
  report_to: optional(url("The hub that each run reports to: the address of its `receive`, with a key.")),
  ca_file: optional(text("A PEM file of more certificates to trust, in every connection.")),
  report_group: optional(textOrNumber("The group whose members may report jobs to this folder: its name or number.")),
  env_file: optional(text("A file of NAME=value lines, for secrets and other variables that cron lacks.")),
  workspace: optional(text("The base of relative paths, and the folder that commands run in.")),
  concurrency: optional(count("How many network checks run at once. Default: 64.")),
  host: optional(text("This host's name in alerts.")),
  labels: optional(labels("More labels for Alertmanager and the metrics.")),
  metrics_file: optional(text("Where each run writes Prometheus metrics.")),
  ...STATUS_PAGE,
  status_page_details: optional(flag("Put messages on the status page, not just names and states."), false),
});

export const POLICY_KEYS = withSpellings({
  cooldown_minutes: optional(number("Minutes between alerts. With 0, every failed result sends one.")),
  fail_after: optional(
    countOrShare('How many bad results open an incident: a number in a row, or a share such as "3 of 10".'),
  ),
  recover_after: optional(count("Good results in a row before an incident closes.")),
  depends_on: optional(
    list(text("Checks or jobs that this one needs. While one of them is failed, this one's alerts are held.")),
  ),
  channels: optional(list(text("The channels that get its alerts. Default: all."))),
  urgent: optional(flag("Alert even in quiet hours.")),
  maintenance: optional(windows("Times of planned work, when a failure opens no incident.")),
  on_fail: optional(holding("shell", text("A shell command to run when it has failed, such as a restart."))),
  on_fail_limit: optional(parsed(text('How often on_fail may run. Default: "3 in 1h".'), parseLimit)),
  on_fail_wait: optional(duration('The least time from the end of one attempt of on_fail to the next. Default: "0s".')),
  on_fail_timeout: optional(seconds("The time limit for one attempt of on_fail. Default: 2 min.")),
  note: optional(holding("prose", note("Added to its alerts: what to do, or a link to a runbook."))),
});

export const AGENT_USE_KEYS = {
  agent: optional(
    v.union(
      [
        text("The agent to call, or a list of them to try in order."),
        v.pipe(v.array(text("An agent.")), v.minLength(1, "must not be an empty list")),
        v.literal(false),
      ],
      "must be an agent's id, a list of them, or false",
    ),
  ),
  prompt: optional(text("Your instructions to the agent.")),
  context: optional(list(text("Checks whose latest values the agent is shown."))),
  instructions: optional(list(text("Files that the agent is to follow, besides its own."))),
  include: optional(list(text("Files that the agent is shown."))),
  model: optional(text("The model, in place of the agent's own.")),
  ack_max_chars: optional(
    number("A reply with HEARTBEAT_OK is not sent if it has at most this many other characters.", { whole: true }),
  ),
  max_calls_per_day: optional(number("The most calls to the agent that it may make in a day.", { whole: true })),
};

/** What `[defaults]` may set. */
export const COMMON_KEYS = withSpellings({
  every: optional(
    parsed(
      duration('How often the check runs, such as "90s"; "0m" turns the check off.'),
      (pace): number | "off" => pace || "off",
    ),
  ),
  schedule: optional(schedule),
  at: optional(date('Run the check only once, at a time such as "2031-04-05 15:00".')),
  grace: optional(duration("For how long a failed call that was due at a set time is tried again.")),
  active_hours: optional(windows("The check runs only during these hours.")),
  rotation: optional(text("Checks with the same label take turns: only one of them runs in each run.")),
  enabled: optional(flag("false turns the check off.")),
  timeout: optional(seconds("The check fails if it takes longer than this: seconds, or a duration.")),
  ...POLICY_KEYS,
  trigger: optional(
    parsed(
      text("When to send the check's value to you or its agent: always, non-empty, changed, failed or a condition."),
      parseTrigger,
    ),
  ),
  ...AGENT_USE_KEYS,
  target: optional(text("Where replies and other news go: last (the check's channels), none, or a channel's name.")),
});

export const HOSTS_KEY = {
  hosts: optional(list(text("The hosts that it is for, by name or glob. Default: all."))),
};

export const CHECK_KEYS = {
  ...HOSTS_KEY,
  id: optional(name("Set by `heartbeat create`. It stays when the check is renamed.")),
  name: name("The check's name, and that of its record."),
  title: title("The name that a status page shows."),
  type,
  invert: optional(flag("Fail when it works, and pass when it fails: for what must be unreachable.")),
  for_each: optional(distinct(oneOrMore(textOrNumber("Makes one entry for each item, with {item} filled in.")))),
};

export const SERVICE_KEYS = {
  name: name("The name under which the job reports."),
  title: CHECK_KEYS.title,
  ...HOSTS_KEY,
  for_each: CHECK_KEYS.for_each,
  max_age: optional(period("Alert if the job does not report for this long.")),
  schedule: optional(parsed(text('A cron expression, such as "0 3 * * *", or "@reboot".'), parseJobSchedule)),
  timezone: optional(zone("The time zone of its schedule. Default: the host's.")),
  grace: optional(duration("How late the job may be before you are alerted.")),
  max_runtime: optional(period("How long one run of it may take.")),
  warn_runtime: optional(
    parsed(
      text('A slower run is degraded: a duration, or a multiple of the usual time such as "2x".'),
      parseRuntimeLimit,
    ),
  ),
  ...POLICY_KEYS,
  trigger: optional(choice(["failed"], "Ask the agent about each failure, after its alert.")),
  ...AGENT_USE_KEYS,
};

export const CHANNEL_KEYS = {
  name: optional(text("Default: its type.")),
  type,
  ...HOSTS_KEY,
  standby: optional(flag("Use it only while the hub of report_to is out of reach.")),
  min_status: optional(
    choice(["degraded", "failed"], "With failed, the channel gets no notices of degraded services, and no news."),
  ),
  after: optional(duration("Alert this channel only once an incident has lasted this long unacknowledged.")),
  quiet_hours: optional(windows("The channel's own quiet hours, instead of those in [settings]. [] means none.")),
  summary: optional(parsed(text("When to send it a summary, as a cron expression."), parseSchedule)),
  timeout: optional(seconds("The time limit for one attempt to send. Default: 10 s.")),
};

export const AGENT_KEYS = {
  type: optional(type),
  model: optional(text("The model to ask for.")),
  timeout: optional(seconds("The time limit for one call. Default: 5 min.")),
  max_calls_per_day: optional(
    number("The most calls in a day, counted from local midnight. Default: 100.", { whole: true }),
  ),
  max_tokens_per_day: optional(
    number("No new call starts once the day's calls have used this many tokens.", { whole: true, max: 1e12 }),
  ),
  max_cost_per_day: optional(number("No new call starts once the day's calls have cost this many US dollars.")),
  workspace: optional(text("The folder that it works in, and that holds its checklist. Default: that of [settings].")),
  tools: optional(list(text("The tools that it may use. Default: none."))),
  args: optional(list(textOrNumber("More arguments for its program."))),
  env: optional(
    v.union(
      [list(text("Names from env_file to pass on.")), textTable("Variables to set.")],
      "must be a list of names, or a table",
    ),
  ),
  sandbox: optional(flag("Run its program in a bwrap sandbox, or fail. Default: if it has tools and bwrap works.")),
  instructions: optional(list(text("Files that it is to follow in every call, such as SOUL.md."))),
};
