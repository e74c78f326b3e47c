/** A host with 90 days behind it. The results are made up; what becomes of them is the work of the real rules. */
import { parseConfig } from "../../src/config/parse.ts";
import { countCall, settleCall } from "../../src/core/model/budget.ts";
import { resultRun } from "../../src/core/model/run.ts";
import { emptyState } from "../../src/core/model/state.ts";
import { claimBatches, recordDelivery } from "../../src/core/notify/dispatch.ts";
import { noteResult, recordOf } from "../../src/core/services/claims.ts";
import { noteRun } from "../../src/core/services/coverage.ts";
import { observe } from "../../src/core/services/observe.ts";
import { enrol, syncServices, watch } from "../../src/core/services/sync.ts";
import { readOverview } from "../../src/engine/report/status.ts";
import { buildPage, readRecentHistory } from "../../src/engine/report/status-page.ts";
import { takeSnapshot } from "../../src/engine/store-access/snapshot.ts";
import { ensureFolder } from "../../src/store/folder.ts";
import { addToLog } from "../../src/store/log/write.ts";
import { writeRecord } from "../../src/store/records.ts";
import { appendRuns } from "../../src/store/runs.ts";
import { stateFolder } from "../../src/store/state-file.ts";
import { DAY, HOUR, MINUTE } from "../../src/time/duration.ts";
import { scratchHome } from "./home.ts";

export const END = Date.parse("2031-04-08T14:20:00Z");
const TICK = 5 * MINUTE;

/** Each trouble is [how long before the end it began, how long it lasted, status, message]. */
const CHECKS = {
  "payments-api": {
    title: "Card payments",
    latency: 140,
    says: (ms) => `HTTP 200 in ${ms} ms`,
    troubles: [
      [61 * DAY, 35 * MINUTE, "failed", "pay.example.org answered HTTP 502; expected 200"],
      [19.3 * DAY, 3 * HOUR, "degraded", "HTTP 200 in 2.31 s; expected within 1 s"],
      [35 * MINUTE, 15 * MINUTE, "degraded", "HTTP 200 in 1.87 s; expected within 1 s"],
      [20 * MINUTE, DAY, "failed", "pay.example.org answered HTTP 503; expected 200"],
    ],
  },
  checkout: {
    title: "Checkout",
    latency: 210,
    keys: 'depends_on = ["payments-api"]',
    says: (ms) => `HTTP 200 in ${ms} ms`,
    troubles: [[15 * MINUTE, DAY, "failed", "shop.example.org answered HTTP 500; expected 200"]],
  },
  "root-disk": {
    latency: 3,
    says: () => "/ is 62% full (30.4 GB free)",
    troubles: [[1.4 * DAY, 2 * DAY, "degraded", "/ is 84% full (12.8 GB free); expected under 80%"]],
  },
  website: {
    title: "Website",
    latency: 85,
    says: (ms) => `HTTP 200 in ${ms} ms`,
    troubles: [
      [74.2 * DAY, 10 * MINUTE, "failed", "example.org: connection refused (ECONNREFUSED)"],
      [8.45 * DAY, 25 * MINUTE, "failed", "timed out after 10 s"],
    ],
  },
  postgres: {
    latency: 12,
    says: () => "41 connections",
    troubles: [[33.1 * DAY, 80 * MINUTE, "degraded", "183 connections; expected under 150"]],
  },
  search: { title: "Search", latency: 48, age: 26.5 * DAY, says: (ms) => `HTTP 200 in ${ms} ms`, troubles: [] },
};
/** The host was off. */
const GAP = [48.2 * DAY, 2.5 * DAY];

const checkToml = (name, keys = "") =>
  `[[checks]]\nname = "${name}"\ntype = "shell-command"\ncommand = "true"\n${keys}\n`;
const CONFIG = `[settings]\nhost = "web-1"\ntimezone = "UTC"\ntick = "5m"
${Object.entries(CHECKS)
  .map(([name, { keys = "", title }]) => checkToml(name, title ? `title = "${title}"\n${keys}` : keys))
  .join("")}
${checkToml("staging", "enabled = false")}`;

/** For those who buy at the shop, and need not know of its disk or its database. */
export const SHOP_PAGE = {
  title: "Example Shop",
  announcement: "Card payments are failing. We have found the cause and are working on it.",
  groups: '{ Shop = ["website", "search"], Orders = ["checkout", "pay*"] }',
};

/** Writes a page as a run does, but probes nothing, which would end the made-up incidents. */
export function publishPage(home, { title, announcement, groups }, at = END) {
  const text = `${CONFIG}[[pages]]\nfile = "shop.html"\ntitle = "${title}"\nannouncement = "${announcement}"\ngroups = ${groups}`;
  const path = home.path("heartbeat.toml");
  const snapshot = { ...takeSnapshot(home, parseConfig(path, [{ path, text }], {})), now: at };
  const [page] = snapshot.config.pages;
  return home.write("shop.html", buildPage(snapshot, readOverview(snapshot), readRecentHistory(snapshot), page));
}

export function homeAfterAQuarter() {
  const home = scratchHome(CONFIG);
  const path = home.path("heartbeat.toml");
  const config = parseConfig(path, [{ path, text: CONFIG }], {});
  const tx = {
    config,
    state: emptyState("demo"),
    now: END - 90 * DAY,
    journal: { events: [], runs: [] },
  };
  const checks = Object.keys(CHECKS).map((name) => config.checks.get(name));
  const random = seeded();
  ensureFolder(home.dir);
  syncServices(tx);

  for (let ago = 90 * DAY; ago >= 0; ago -= TICK) {
    if (covers(GAP, ago)) continue;
    tx.now = END - ago;
    noteRun(tx);
    observe(tx, watch(tx, "heartbeat"), { at: tx.now, status: "ok", message: "", results: 0 });
    for (const check of checks) {
      const { latency, age = Infinity, says, troubles } = CHECKS[check.name];
      const { service, own } = enrol(tx, check);
      if (ago > age) service.watchedSince = tx.now + TICK;
      if (ago > age) continue;
      const [, , status = "ok", message] = troubles.find((trouble) => covers(trouble, ago)) ?? [];
      const ms = Math.round(latency * (0.85 + 0.25 * random() + 0.9 * random() ** 14));
      const took = message?.includes("HTTP 200") ? 1870 : ms;
      const result = { status, message: message ?? says(ms) };
      noteResult(tx, service, own, result, tx.now, took);
      if (ago < 10 * HOUR) appendRuns(home.dir, [{ id: check.id, run: resultRun(`${ago}`, tx.now, took, result) }]);
    }
  }

  for (const batch of claimBatches(tx, "run", () => 0))
    recordDelivery(tx, batch, { accepted: batch.planned.map(({ notice }) => notice) }, "run");
  for (const call of ["a", "b", "c", "d", "e", "f"]) {
    countCall(tx, "main", "website", { owner: "run", token: call, at: tx.now, timeout: 0 });
    settleCall(tx, "main", call, true, { tokens: 3140, cost: 0.021 });
  }
  for (const check of checks) writeRecord(home.dir, check.name, recordOf(tx, check));
  const own = { kind: "run", lastRun: END, nextExpected: END + TICK, tick: TICK, status: "ok" };
  writeRecord(home.dir, "heartbeat", { ...own, detail: `watching ${checks.length} services` });
  addToLog(
    home.dir,
    tx.journal.events.filter(({ kind }) => kind !== "notice"),
  );
  appendRuns(home.dir, tx.journal.runs);
  stateFolder(home.dir).saveState(tx.state);
  return home;
}

function covers([start, length], ago) {
  return ago <= start && ago > start - length;
}

/** The Park–Miller generator, so that the pictures come out the same each time. */
function seeded() {
  let seed = 7;
  return () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
}
