/**
 * `npm run faults -- 1-5000` plays those seeds, and lists the ones that fail by breach. `npm run faults -- 123` prints
 * one seed's timeline. It runs on Bun, as the executable does. `--jobs 4` shares the seeds among processes, and
 * `--without EXCUSE` shows what an excuse lets pass. `--timed` plays only the seeds that have timed work.
 */
import { fork } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { judge } from "./judge.ts";
import { scenario } from "./scenario.ts";

const SEEDS_SHOWN = 8;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { jobs: { type: "string", default: "1" }, without: { type: "string" }, timed: { type: "boolean" } },
});
const [first, last] = (positionals[0] ?? "1-1000").split("-").map(Number);
const jobs = Number(values.jobs);
if (!(Number.isInteger(first) && (last === undefined || last >= first) && jobs >= 1)) {
  console.error("usage: npm run faults -- SEED | FIRST-LAST [--jobs N] [--without EXCUSE] [--timed]");
  process.exit(2);
}

if (last === undefined) {
  const { breaches, report } = await judge(scenario(first), values);
  console.log(report());
  process.exitCode = breaches.length > 0 ? 1 : 0;
} else if (process.send) process.send(await failuresIn(first, last), () => process.disconnect());
else summarise(jobs > 1 ? await shared() : await failuresIn(first, last));

/** Each seed's first breach of each rule, since the later ones mostly follow from it. */
async function failuresIn(from: number, to: number) {
  const failures = [];
  for (let seed = from; seed <= to; seed++) {
    const drawn = scenario(seed);
    if (values.timed && !drawn.setup.timed) continue;
    const { breaches } = await judge(drawn, values);
    for (const [breach] of Map.groupBy(breaches, ({ rule }) => rule).values()) failures.push({ seed, ...breach });
  }
  return failures;
}

async function shared() {
  const size = Math.ceil((last - first + 1) / jobs);
  const parts = [];
  for (let from = first; from <= last; from += size) {
    const child = fork(import.meta.filename, [
      `${from}-${Math.min(from + size - 1, last)}`,
      ...(values.without ? ["--without", values.without] : []),
      ...(values.timed ? ["--timed"] : []),
    ]);
    child.on("exit", (code) => code === 0 || process.exit(2));
    parts.push(once(child, "message").then(([failures]) => failures));
  }
  return (await Promise.all(parts)).flat();
}

function summarise(failures) {
  const groups = [...Map.groupBy(failures, kindOf)].sort(([, a], [, b]) => b.length - a.length);
  for (const [kind, found] of groups) {
    const seeds = found.slice(0, SEEDS_SHOWN).map(({ seed, run }) => `${seed}:${run}`);
    console.log(`${`${found.length}`.padStart(6)}  ${kind}\n        seed:run ${seeds.join(" ")}`);
  }
  const failed = new Set(failures.map(({ seed }) => seed)).size;
  console.log(`${failed} of ${last - first + 1} scenarios break a rule (${process.uptime().toFixed(0)} s)`);
  process.exitCode = failed > 0 ? 1 : 0;
}

/** A breach without what differs from seed to seed. */
function kindOf({ rule, text }) {
  return `${rule}: ${text.split("\n")[0]}`
    .replace(/".*"|\[.*\]/, "…")
    .replace(/\b(web|nas)(-\d+)?/g, "CHECK")
    .replace(/\b(bank|dentist)\b/g, "REMINDER")
    .replace(/\b(chat|phone)\b/g, "CHANNEL")
    .replace(/\d+(\.\d+)?/g, "N");
}
