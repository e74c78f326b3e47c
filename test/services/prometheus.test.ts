import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ROOT, scratchFolder, scratchHome } from "../support/home.ts";
import { daemon, eventually, freePort } from "../support/servers.ts";

const ODD_NAME = 'Größe "db" {a=1}, #2';
const ODD_LABEL = 'back\\slash\nand\t"more"';

/** One check that fails, and a job that has never reported. */
function host() {
  const home = scratchHome(`
[settings]
tick = "3s"
metrics_file = "textfile/heartbeat.prom"
labels = { note = ${JSON.stringify(ODD_LABEL)} }

[[checks]]
name = ${JSON.stringify(ODD_NAME)}
type = "shell-command"
command = "false"

[[services]]
name = "backup"
max_age = "1d"
`);
  mkdirSync(home.path("textfile"));
  return home;
}

function promtool(args, input) {
  const { status, stdout, stderr } = spawnSync("promtool", args, { input, encoding: "utf8" });
  return { status, said: stdout + stderr };
}

/** node_exporter on the folder, and a Prometheus with the shipped rules that scrapes it. */
async function scrape(folder) {
  const [cwd, exporter, port] = [scratchFolder(), await freePort(), await freePort()];
  const collector = [
    "--collector.disable-defaults",
    "--collector.textfile",
    `--collector.textfile.directory=${folder}`,
  ];
  await daemon("prometheus-node-exporter", [...collector, `--web.listen-address=127.0.0.1:${exporter}`], {
    port: exporter,
  });
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [join(ROOT, "docs/prometheus/rules.yml")],
    scrape_configs: [{ job_name: "node", static_configs: [{ targets: [`127.0.0.1:${exporter}`] }] }],
  };
  writeFileSync(join(cwd, "config.yml"), JSON.stringify(config));
  const flags = ["--config.file=config.yml", "--storage.tsdb.path=data", `--web.listen-address=127.0.0.1:${port}`];
  await daemon("prometheus", flags, { port, cwd });
  return async (query) => {
    const response = await fetch(`http://127.0.0.1:${port}/api/v1/query?${new URLSearchParams({ query })}`);
    return response.ok
      ? (await response.json()).data.result.map(({ metric, value }) => ({ ...metric, value: value[1] }))
      : [];
  };
}

test("promtool finds no fault in the metrics", async () => {
  const home = host();
  await home.cli(["run"]);
  expect(promtool(["check", "metrics"], home.read("textfile/heartbeat.prom"))).toEqual({ status: 0, said: "" });
});

test("the shipped rules pass their unit tests", () => {
  const result = promtool(["test", "rules", join(ROOT, "docs/prometheus/rules.test.yml")]);
  expect(result).toEqual({ status: 0, said: expect.stringContaining("SUCCESS") });
});

test("Prometheus scrapes the file through node_exporter, and the rule fires when runs stop", async () => {
  const home = host();
  const query = await scrape(home.path("textfile"));
  const alerts = (name) => query(`ALERTS{alertname="${name}"}`);
  await eventually(async () => {
    await home.cli(["run"]);
    await sleep(500);
    return (await alerts("HeartbeatServiceDown")).length > 0;
  });
  expect(await query("node_textfile_scrape_error")).toMatchObject([{ value: "0" }]);
  expect(await alerts("HeartbeatServiceDown")).toMatchObject([{ service: ODD_NAME, note: ODD_LABEL }]);
  expect(await alerts("HeartbeatStopped")).toEqual([]);

  const stopped = await eventually(async () => (await alerts("HeartbeatStopped"))[0]);
  expect(stopped).toMatchObject({ alertstate: "firing", service: "heartbeat" });
  await home.cli(["run"]);
  await eventually(async () => (await alerts("HeartbeatStopped")).length === 0);
});

test("each query of the Grafana dashboard gives what its panel's title says", async () => {
  const { panels, templating } = JSON.parse(readFileSync(join(ROOT, "docs/prometheus/dashboard.json"), "utf8"));
  const home = host();
  // So that its runs do not count as stopped.
  home.write("heartbeat.toml", home.read("heartbeat.toml").replace('"3s"', '"5m"'));
  await home.cli(["run"]);
  const query = await scrape(home.path("textfile"));
  const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(templating.list[1].query);
  const instance = await eventually(async () => (await query(series))[0]?.[label]);
  const answers = {};
  for (const { title, targets } of panels)
    answers[title] = await query(targets[0].expr.replaceAll("$instance", instance).replaceAll("$__range", "1d"));
  const including = (series) => expect.arrayContaining([expect.objectContaining(series)]);
  expect(answers).toEqual({
    Hosts: [{ value: "1" }],
    "Hosts whose runs have stopped": [{ value: "0" }],
    "Services not ok, and not excused": [{ value: "1" }],
    "Undelivered notices": [{ value: "0" }],
    "Not ok now": including({ instance, service: ODD_NAME, state: "failed" }),
    "Services by state": including({ state: "failed", value: "1" }),
    "Lowest share of time ok": including({ service: ODD_NAME, value: "0" }),
    "Slowest checks and jobs": including({ service: ODD_NAME }),
  });
});
