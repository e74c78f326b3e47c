/** The output of a monitoring plugin. Only the exit code decides the state. */

import { STATUSES } from "../core/model/result.ts";
import { isWell, type Row, statusOfClass } from "../core/services/classify.ts";
import { cut, listSome, oneLine } from "../text/text.ts";
import { countClasses, stateWords, tallyClasses } from "./classes.ts";

interface NagiosReport {
  text: string;
  code: number;
}

const STATES = { ok: ["OK", 0], degraded: ["WARNING", 1], failed: ["CRITICAL", 2] } as const;
/** Together they keep the output near 4 KB, past which Nagios and NRPE may cut it. */
const MOST_LINES = 20;
const LONGEST_LINE = 160;

export function renderNagios(rows: Row[]): NagiosReport {
  if (rows.length === 0) return nagiosUnknown("there is no service");
  const problems = rows.filter((row) => !isWell(row));
  const worst = STATUSES.findLast((status) => problems.some((row) => statusOfClass(row.class) === status));
  const [word, code] = STATES[worst ?? "ok"];
  const names = problems.map(({ name }) => cut(name, 30));
  const which = names.length > 0 ? ` (${listSome(names, 3)})` : "";
  const perfdata = Object.entries(countClasses(rows)).map(([name, count]) => `${name}=${count};;;0;${rows.length}`);
  const lines = problems
    .slice(0, MOST_LINES)
    .map((row) => cut(inert(`${row.name} ${stateWords(row)}: ${row.reason}`), LONGEST_LINE));
  if (problems.length > MOST_LINES) lines.push(`and ${problems.length - MOST_LINES} more`);
  const first = `HEARTBEAT ${word}: ${inert(tallyClasses(rows).join(", ") + which)} | ${perfdata.join(" ")}`;
  return { text: [first, ...lines].join("\n"), code };
}

export function nagiosUnknown(why: string): NagiosReport {
  return { text: `HEARTBEAT UNKNOWN: ${inert(why)}`, code: 3 };
}

/** A bar would start the performance data. */
function inert(text: string): string {
  return oneLine(text).replaceAll("|", "/");
}
