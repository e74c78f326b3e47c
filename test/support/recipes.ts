import { agentMail } from "./agentmail.ts";
import { calendar, meeting } from "./calendars.ts";
import { live } from "./live.ts";
import { sectionsOf, textOf } from "./manual.ts";

export const MIDNIGHT_IN_BERLIN = "2031-04-06T22:00:00Z";

/** The TOML under each heading of the manual's recipes. The first is the setup. */
const [SETUP, ...RECIPES] = sectionsOf(textOf("docs/agents.md"))
  .get("recipes")
  .split(/^### /m)
  .map((section) => ({ title: section.split("\n")[0], toml: /```toml\n(.*?)```/s.exec(section)?.[1] }))
  .filter(({ toml }) => toml);

/** The minute of the day, in Berlin. */
export const at = (time: string) => Number(time.slice(0, 2)) * 60 + Number(time.slice(3));

/** The recipes with these titles, or all, as they are printed. The day has meetings at 10:00 and 16:30. */
export async function following(...titles: string[]) {
  const mail = await agentMail();
  const chosen = titles.length > 0 ? titles.map((wanted) => RECIPES.find(({ title }) => title === wanted)) : RECIPES;
  const toml = [SETUP, ...chosen].map(({ toml }) => toml).join("\n");
  // The host of the tests keeps UTC, and the job's cron is meant to run in Berlin.
  const inBerlin = toml.replace('schedule = "0 3 * * *"', '$&\ntimezone = "Europe/Berlin"');
  const w = live(inBerlin.replace("\ninbox = ", `\nurl = "${mail.keys.url}"$&`), MIDNIGHT_IN_BERLIN);
  const { home } = w;
  const secrets = `NTFY_URL=http://127.0.0.1:9/topic\nMAIL_INBOX=${mail.keys.inbox}\nMAIL_KEY=${mail.keys.api_key}`;
  home.write("secrets.env", secrets);
  home.write("USER.md", "Dana is my landlord.");
  const events = [
    meeting("Dentist", "0800", "0845", "LOCATION:Main St 4"),
    meeting("Viewing", "1430", "1500", "LOCATION:Canal Rd 12"),
  ];
  home.write(`${home.home}/calendars/own.ics`, calendar(...events));
  return Object.assign(w, {
    mail: (subject, text) => mail.deliver(subject, { from: "Dana <dana@example.com>", body: { text } }),
    backUp: (script) => home.cli(["exec", "backup", "--", "sh", "-c", script], w.clock()),
  });
}

export const FAILING_BACKUP = "echo 'repository is locked by PID 4711' >&2; echo 'Fatal: giving up' >&2; exit 1";
