import { SERVICE_KEYS } from "../config/keys.ts";
import { url } from "../schema/fields.ts";

/** How often a job must report, and where to, as `exec` and `beat` take it. */
export const JOB_FLAGS = {
  maxAge: {
    usage: "--max-age <duration>",
    help: "alert if the job does not report for this long, such as 26h",
    field: SERVICE_KEYS.max_age,
  },
  schedule: {
    usage: "--schedule <cron>",
    help: 'alert if the job does not start at these times, such as "0 3 * * *"',
    field: SERVICE_KEYS.schedule,
  },
  timezone: {
    usage: "--timezone <zone>",
    help: "the time zone of the schedule, such as Europe/Berlin (default: the host's)",
    field: SERVICE_KEYS.timezone,
  },
  grace: {
    usage: "--grace <duration>",
    help: "how late the job may be (default with --schedule: 15m)",
    field: SERVICE_KEYS.grace,
  },
  reportTo: {
    usage: "--report-to <url>",
    help: "report to this URL, which ends in the ping key, instead of the local folder",
    field: url(""),
    variable: "HEARTBEAT_REPORT_TO",
  },
};
