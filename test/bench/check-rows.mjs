// Each type of check, in a run. What grows tenfold is its input where it has one, and else the number of checks.
import { appendFileSync } from "node:fs";
import { calendar, taskFile } from "./files.mjs";
import { repeat, scratch } from "./measure.mjs";
import { standIn } from "./setup.mjs";

const HEAD =
  '[agents.main]\ntype = "command"\ncommand = "cat >/dev/null; echo HEARTBEAT_OK"\nmax_calls_per_day = 1000\n';
const NEVER_FULL = "warn_percent = 100\nfail_percent = 100";

function runOf(type, count, keys, says) {
  const check = (index) => `[[checks]]\nname = "c${index}"\ntype = "${type}"\nevery = "1h"\n${keys}`;
  const folder = scratch(HEAD + repeat(count, check));
  return {
    folder,
    args: ["run", "--force", "--json"],
    prints: [new RegExp(`"message": ".*(${says.source}).*\\n *"duration_ms"`), count],
  };
}

/** Ten checks of the type. `keys` may be a function of the servers, and `programs` are scripts for the PATH. */
const many = (type, keys, says, programs = {}) => ({
  [`10 checks: ${type}`](scale, servers) {
    const row = runOf(type, 10 * scale, typeof keys === "function" ? keys(servers) : keys, says);
    for (const [name, script] of Object.entries(programs)) standIn(row.folder, name, script);
    return row;
  },
});

/** One check. `prepare` writes its input, and may give a function that adds to it before each run. */
const one = (type, size, keys, says, prepare) => ({
  [`${type}: ${size}`](scale) {
    // What it finds is an alert or news, which the console prints.
    const row = { ...runOf(type, 1, keys, says(scale)), warns: true };
    const before = prepare(row.folder, scale);
    if (typeof before !== "function") return row;
    row.folder.heartbeat(row.args, row)();
    return { ...row, before };
  },
});

const PONG = "1 packets transmitted, 1 received\nrtt min/avg/max/mdev = 0.1/0.1/0.1/0.0 ms";
const writeCalendar = ({ write }, scale) => write("input", calendar(scale / 10, Date.now()));

function growingLog({ write }, scale) {
  const path = write("input", "");
  // The same error again would only be counted.
  let cause = "";
  const line = (n) => `2031-04-05 12:00:00 ${n % 100 ? "INFO" : `ERROR ${cause}`} request ${n} took ${n % 997} ms`;
  return () => {
    cause += "disk ";
    appendFileSync(path, `${repeat(10_000 * scale, line)}\n`);
  };
}

function maildir({ write }, scale) {
  const mail = (index) => `From: shop@example.com\nSubject: Order ${index}\n\nThank you.\n`;
  let count = 0;
  for (; count < 500 * scale; count++) write(`input/${count ? "cur" : "new"}/${count}.host`, mail(count));
  return () => write(`input/new/${++count}.host`, mail(count));
}

/** `inspect` answers for the names that it is given. */
function docker(folder, scale) {
  const state = '"State":{"Status":"running","StartedAt":"2020-01-01T00:00:00Z"}';
  const inspect = `shift 3; s='['; for id; do printf '%s{"Id":"%s","Name":"/app-%s",${state}}' "$s" $id $id; s=,; done; echo ']'`;
  standIn(folder, "docker", `case $1 in ps) seq 100001 ${100_000 + 30 * scale};; container) ${inspect};; esac`);
}

function systemctl(folder, scale) {
  const properties = "LoadState=loaded\\nActiveState=active\\nSubState=running\\nType=simple\\nNRestarts=0";
  const list = `seq -f 'app-%g.service loaded active running App' ${100 * scale}`;
  const show = `for unit; do case $unit in app-*) printf "$gap"'Id=%s\\n${properties}\\n' $unit; gap='\\n';; esac; done`;
  standIn(folder, "systemctl", `case "$*" in *list-units*) ${list};; *) ${show};; esac`);
}

export const CHECK_ROWS = {
  ...many("url-health", ({ http }) => `url = "http://127.0.0.1:${http}/"`, /HTTP 200/),
  ...many("tcp", ({ http }) => `host = "127.0.0.1"\nport = ${http}`, /connect/),
  ...many("tls-expiry", ({ tls, caFile }) => `host = "127.0.0.1"\nport = ${tls}\nca_file = "${caFile}"`, /expires/),
  ...many("dns", ({ dns }) => `host = "shop.example"\nserver = "127.0.0.1:${dns}"`, /: 127\.0\.0\.1"/),
  ...many("ping", 'host = "127.0.0.1"\ncount = 1', /answered 1 of 1/, { ping: `echo '${PONG}'` }),
  ...many("shell-command", 'command = "echo 7"\ncondition = "< 90"', /7/),
  ...many("nagios", `command = "echo 'OK - fine | users=3;5;9'"`, /fine/),
  ...many("file-watch", 'path = "heartbeat.toml"\nmax_age_hours = 1', /changed/),
  ...many("disk", `path = "/"\n${NEVER_FULL}`, /%/),
  ...many("memory", NEVER_FULL, /%/),
  ...many("swap", NEVER_FULL, /swap/),
  // A probe waits until its last sample is a second old, which a run a minute never has to.
  "10 checks: cpu": (scale) => ({
    ...runOf("cpu", 10 * scale, `${NEVER_FULL}\nmeasure = "steal"`, /%/),
    before: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000),
  }),
  ...many("load", "warn = 1000\nfail = 2000", /load/),
  ...many("process", 'pattern = "bench/index"', /running/),
  ...many("self-check", "execution_test = false", /store reads and writes/),
  ...many("agent", 'checklist = false\nprompt = "Is all well?"', /HEARTBEAT_OK|nothing/),
  ...one("container", "30 containers", "", (scale) => new RegExp(`${30 * scale}`), docker),
  ...one("systemd", "100 units", "", () => /no unit/, systemctl),
  ...one(
    "log",
    "10,000 new lines",
    'path = "input"\nmatch = "ERROR"',
    (scale) => new RegExp(`${100 * scale} new lines`),
    growingLog,
  ),
  ...one("mail", "a Maildir of 500", 'provider = "maildir"\npath = "input"', () => /1 new/, maildir),
  ...one("agenda", "1,000 events", 'source = "input"', () => /\d+ events/, writeCalendar),
  ...one("calendar-conflicts", "1,000 events", 'source = "input"', () => /conflict|overlap/, writeCalendar),
  ...one(
    "task-deadline",
    "1,000 lines",
    'path = "input"',
    () => /overdue/,
    ({ write }, scale) => write("input", taskFile(scale / 10, Date.now())),
  ),
};
