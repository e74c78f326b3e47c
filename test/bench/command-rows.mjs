// The commands, the calls of RPC and MCP, and the pages, on the usual setup. The rows that only read come first.
import { rmSync } from "node:fs";
import { repeat, scratch } from "./measure.mjs";
import { PING_KEY, usualSetup } from "./setup.mjs";

const setups = new Map();

/** The rows share one setup of each scale. `more` and `prints` may be functions of it. */
const on =
  (line, prints, more = {}) =>
  (scale) => {
    const folder = setups.get(scale) ?? setups.set(scale, usualSetup(scale)).get(scale);
    const own = (value) => (typeof value === "function" ? value(folder) : value);
    return { folder, args: line.split(" "), prints: own(prints), ...own(more) };
  };
const reads = (line, prints, more) => ({ [line]: (scale) => ({ ...on(line, prints, more)(scale), onlyReads: true }) });
const does = (line, prints, more) => ({ [line]: on(line, prints, more) });
/** Brings the setup to where the timed command has work to do. */
const after = (line, more) => (folder) => ({ before: folder.heartbeat(line.split(" "), WARNS), ...more });
const each = (pattern) => (folder) => [pattern, folder.services];
const eachCheck = (pattern) => (folder) => [pattern, folder.checks];
const [FAILS, WARNS] = [{ exit: 1 }, { exit: "any", warns: true }];

const CREATE = "create made --type file-watch --set path=heartbeat.toml";
const PROBE = { tool_name: "file-watch", tool_params: { path: "heartbeat.toml" } };
const TASK = { task_id: "check-0" };
/** As [params, what the result holds, the command that comes before]. */
const READING_CALLS = { list: [{}, /check-79/], get: [TASK, /echo 7/], runs: [TASK, /"runs":\[\{/] };
const WRITING_CALLS = {
  create: [{ name: "made", interval: "1h", agent_id: null, probe: PROBE }, /"name":"made"/, "delete made"],
  update: [{ task_id: "made", interval: "2h" }, /7200000/, CREATE],
  delete: [{ task_id: "made" }, /"deleted"/, CREATE],
  toggle: [{ task_id: "check-1", enabled: true }, /"enabled":true/, "toggle check-1 --off"],
  wake: [TASK, /"triggered"/],
  ack: [{ task_id: "check-19" }, /"acknowledged":true/, "ack check-19 --undo"],
};
const MCP_READING = {
  status: [{}, /"service":"job-19"/],
  explain: [{ name: "check-19" }, /"incident":\{/],
  notifications: [{}, /"kind":"recovered"/],
};
const MCP_WRITING = {
  check: [TASK, /"status":"ok"/],
  mute: [{ ...TASK, for: "1h" }, /"muted_until":"2/],
  unmute: [TASK, /"muted_until":""/, "mute check-0 --for 1h"],
};

const message = (method, params, id) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;
const CLIENT = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };
const HELLO = message("initialize", CLIENT, 0) + message("notifications/initialized");
const SERVERS = {
  rpc: ["rpc", (name, params) => message(`heartbeat.${name}`, params, 1)],
  mcp: [
    "mcp --allow-write",
    (name, args) => HELLO + message("tools/call", { name: `heartbeat_${name}`, arguments: args }, 1),
  ],
};

function calls(server, table, onlyReads) {
  const [line, request] = SERVERS[server];
  const rows = Object.entries(table).map(([name, [params, prints, before]]) => {
    const more = { input: request(name, params), onlyReads };
    return [`${server} ${name}`, on(line, prints, before ? after(before, more) : more)];
  });
  return Object.fromEntries(rows);
}

const cgi = (path, query, input) => ({
  input,
  env: { HEARTBEAT_PING_KEY: PING_KEY, REQUEST_METHOD: "POST", PATH_INFO: `/${PING_KEY}${path}`, QUERY_STRING: query },
});

function hostReport({ services: count }) {
  const at = Date.now();
  const service = (_, index) => ({ name: `s${index}`, class: "ok", message: "HTTP 200", lastRun: at, threshold: 9e6 });
  const services = Array.from({ length: count }, service);
  return JSON.stringify({ version: 1, host: "web", origin: "a", sequence: 1, at, tick: 3_600_000, services });
}

const withOldJobs = ({ services, write }) => ({
  before: () => repeat(services / 5, (index) => write(`.heartbeats/old-${index}.json`, '{"status":"ok"}')),
});

function withPage({ home, config, write, heartbeat }) {
  write("heartbeat.toml", `${config}\n[[pages]]\nfile = "all.html"\ngroups = { All = ["*"] }`);
  heartbeat(["run"])();
  return { before: () => rmSync(`${home}/all.html`), writes: "all.html" };
}

export const COMMAND_ROWS = {
  ...reads("--help", /^ {2}schema /),
  ...reads("schema", /"url-health"/),
  ...reads("completion bash", /^complete /),
  ...reads("status", each(/^. (check|job)-\d+ /), FAILS),
  ...reads("status check-0", /^. check-0 /),
  ...reads("status --json", each(/"service": "(check|job)-\d+",\n.*"status"/), FAILS),
  ...reads("status --format prometheus", /job-19/, FAILS),
  ...reads("status --format nagios", /CRITICAL/, { exit: 2 }),
  ...reads("status --format html", /job-19/, FAILS),
  ...reads("report", /job-19/),
  ...reads("report --since 365d", /job-19/),
  ...reads("report --month last --format csv", each(/^(check|job)-\d+,/)),
  ...reads("report check-0 --trend --since 365d", /[▁-█]/),
  ...reads("log", /recovered/),
  ...reads("log --since 30d", /recovered/),
  ...reads("log check-0 --since 365d", /recovered/),
  ...reads("notifications", /job-19/),
  ...reads("notifications --limit 20", /earlier ones are left out/),
  ...reads("explain check-19", /missing/),
  ...reads("explain check-*", eachCheck(/^check-\d+\b/)),
  ...reads("runs check-*", eachCheck(/^check-\d+$/)),
  ...reads("list", eachCheck(/^check-\d+ /)),
  ...reads("get check-0", /echo 7/),
  ...reads("runs check-0 --json", [/"started_at/, 20]),
  ...reads("oncall", /alice|bob/),
  ...reads("validate", /is valid/, WARNS),
  ...reads("doctor", /is valid/, WARNS),
  ...reads("check check-0", /^ok check-0/),
  ...calls("rpc", READING_CALLS, true),
  ...calls("mcp", { ...READING_CALLS, ...MCP_READING }, true),
  "mcp tools/list": on("mcp", /heartbeat_status/, { input: HELLO + message("tools/list", {}, 1), onlyReads: true }),
  ...does("simulate --fail check-0@03:00+2h", /check-0/),
  ...does("exec job-0 -- echo done", /^done$/),
  ...does("beat job-0", /^$/),
  ...does("test-alert", /ops/),
  ...does("ack check-19", /check-19/, after("ack check-19 --undo")),
  ...does("ack * --for 1h", /check-79/),
  ...does("fix check-0", /is ok/),
  ...does("mute check-* --for 1h", / and \d+ more/),
  ...does("unmute check-*", / and \d+ more/, after("mute check-* --for 1h")),
  ...does("maintenance check-* --end", / and \d+ more/, after("maintenance check-* --for 1h")),
  ...does("maintenance check-0 --for 1h", /check-0/),
  ...does("toggle check-1 --on", /check-1/, after("toggle check-1 --off")),
  ...does("check check-*", eachCheck(/^\w+ check-\d+:/), FAILS),
  ...does("wake check-*", /check-79/),
  create: on(CREATE, /made/, after("delete made")),
  ...does("update made --every 2h", /made/, after(CREATE)),
  ...does("delete made", /made/, after(CREATE)),
  ...does("delete old-*", ({ services }) => [/^Forgot/, services / 5], withOldJobs),
  ...calls("rpc", WRITING_CALLS),
  ...calls("mcp", { ...WRITING_CALLS, ...MCP_WRITING }),
  // This ends the open incidents, which the rows above need.
  ...does("toggle check-* --on", eachCheck(/is on/), after("toggle check-* --off")),
  ...does("install --cron", /cron/, after("uninstall --cron", WARNS)),
  ...does("uninstall --cron", /Removed/, after("install --cron")),
  "run, none due": on("run --json", /"checks": \[\]/, after("run")),
  "run, all due": on("run --force --json", eachCheck(/"duration_ms"/)),
  "run, with a page": on("run", /job-19/, withPage),
  "receive a ping": on("receive", /^Status: 200/, ({ services }) => cgi("/job-0", "", repeat(services, String))),
  "receive a report": on("receive", /^Status: 200/, (folder) => cgi("", "report=web", hostReport(folder))),
  init() {
    const folder = scratch();
    return { folder, args: ["init"], before: () => rmSync(`${folder.home}/heartbeat.toml`), prints: /heartbeat\.toml/ };
  },
};
