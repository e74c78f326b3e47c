/** What people are told of `on_fail`. */

import type { ActionStatus } from "../core/incidents/actions.ts";
import type { Limit } from "../core/model/config.ts";
import type { ActionReport } from "../core/model/notice.ts";
import type { ActionAttempt } from "../core/model/service.ts";
import type { Table } from "../text/json.ts";
import { asSentence, cut } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";

/** "3 in 1 h". */
export function formatLimit({ count, span }: Limit): string {
  return `${count} in ${formatDuration(span)}`;
}

/** The sentences that a notice gains. `length` bounds the command, and the words on how it ended. */
export function describeAction(report: ActionReport, time: (at: number) => string, length = Infinity): string {
  const { number, limit, at, outcome, pausedUntil, gaveUpAt, by, byHand } = report;
  const why = [!byHand && `attempt ${number} of ${limit.count}`, by && `asked for by ${by}`].filter(Boolean).join(", ");
  const which = `"${cut(report.command, length)}" at ${time(at)} (${why})`;
  const ran = asSentence(
    outcome === undefined ? `Started ${which}: still running` : `Ran ${which}: ${cut(outcome, length)}`,
  );
  const until = pausedUntil === undefined ? "" : ` until ${time(pausedUntil)}`;
  if (gaveUpAt !== undefined)
    return `${ran} Giving up${until}: on_fail has reached its limit of ${formatLimit(limit)}.`;
  return until ? `${ran} No further attempt${until}.` : ran;
}

export function actionReportJson({ command, number, limit, at, outcome, pausedUntil, gaveUpAt }: ActionReport): Table {
  return {
    command,
    attempt: number,
    max_attempts: limit.count,
    at: formatUtc(at),
    outcome: outcome ?? null,
    paused_until: formatUtc(pausedUntil),
    gave_up: gaveUpAt !== undefined,
  };
}

/** For `status` and `explain`. */
export function actionStatusJson({ limit, attempts, last, limitedUntil }: ActionStatus): Table {
  return {
    attempts: attempts.length,
    max_attempts: limit.count,
    period_seconds: limit.span / 1000,
    paused_until: formatUtc(limitedUntil),
    last_attempt: last ? attemptJson(last) : null,
  };
}

function attemptJson({ command, number, at, ok, end }: ActionAttempt): Table {
  return { command, attempt: number, at: formatUtc(at), ok: ok ?? null, outcome: end?.outcome ?? null };
}
