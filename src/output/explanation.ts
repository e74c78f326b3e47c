/** The answer to "why was I not told?", as a colleague would give it. */

import { inMaintenance, maintenancePeriods } from "../core/incidents/maintenance.ts";
import { badResults, describeTally, failsTooOften } from "../core/incidents/tally.ts";
import { SELF } from "../core/model/config.ts";
import type { Explanation } from "../core/report/explanation.ts";
import { plural, printable } from "../text/text.ts";
import { describeAck } from "./ack.ts";
import { formatCost } from "./cost.ts";
import { renderEvidence } from "./evidence.ts";
import { explainAction } from "./explain-action.ts";
import { explainChannel } from "./explain-channel.ts";
import { describeNextRun, describeScheduler } from "./explain-schedule.ts";
import { describePeriod } from "./maintenance.ts";
import { describeTime, formatTime } from "./times.ts";
import { describeWait } from "./waits.ts";

export function renderExplanation(explanation: Explanation): string {
  const { snapshot, service, hold, channels, evidence } = explanation;
  const isSaidBelow = channels.some(({ planned }) => planned.some(({ wait }) => wait));
  const paragraphs = [
    [describeStatus(explanation), describeLastRun(explanation), describeIncident(explanation)],
    maintenancePeriods(snapshot, service.id).map(
      (period) =>
        `It ${period.since > snapshot.now ? "will be" : "is"} in maintenance ${describePeriod(snapshot, period)}.`,
    ),
    [evidence && `Its last bad run saw:\n${renderEvidence(evidence)}`],
    [describeNextRun(explanation), describeScheduler(explanation)],
    explanation.action ? explainAction(snapshot, service, explanation.action) : [],
    [explanation.policy.note && `Note: ${explanation.policy.note}`],
    [describeAgent(explanation)],
    [
      hold && !isSaidBelow && `Its notices are held ${describeWait(snapshot, service, hold)}.`,
      ...channels.map((channelStatus) => explainChannel(explanation, channelStatus)),
    ],
  ];
  return printable(
    paragraphs
      .map((lines) => lines.filter(Boolean).join("\n"))
      .filter(Boolean)
      .join("\n\n"),
  );
}

function describeStatus({ service: { name }, row, schedule }: Explanation): string {
  if (schedule?.decision.reason === "off") return `${name} is turned off.`;
  if (!row) return `${name} has not run yet.`;
  if (row.class === "never_seen") return `${name} ${row.reason}.`;
  const verb = {
    parse_error: "cannot be read",
    failed: "has failed",
    stale: "has gone quiet",
    degraded: "is degraded",
    unknown_age: "is of unknown age",
    ok: "is ok",
  };
  return `${name} ${verb[row.class]}${row.reason ? `: ${row.reason}` : "."}`;
}

function describeLastRun({ snapshot, row }: Explanation): string | undefined {
  const { lastRun, lastSuccess } = row?.record ?? {};
  if (lastRun === undefined) return undefined;
  const success =
    lastSuccess === undefined ? ", and has never been ok" : `, and was last ok ${describeTime(snapshot, lastSuccess)}`;
  return `It last ran ${describeTime(snapshot, lastRun)}${row?.record?.status === "ok" ? "" : success}.`;
}

function describeIncident(explanation: Explanation): string | undefined {
  const { snapshot, service, policy, row, schedule } = explanation;
  const { incident, streak } = service;
  if (incident) {
    const ack = incident.ack ? ` It was acknowledged ${describeAck(snapshot, incident.ack)}.` : "";
    return `An incident began ${describeTime(snapshot, incident.since)}.${describeHealing(explanation)}${ack}`;
  }
  const shareSoFar =
    badResults(service, policy) > 0 && !failsTooOften(service, policy)
      ? `No incident is open: that takes ${policy.failAfter} bad results among ${policy.failAmong}, and ${describeTally(service, policy)}.`
      : undefined;
  if (row?.graceUntil !== undefined) {
    const until = formatTime(snapshot, row.graceUntil);
    return `No incident is open yet: after a gap in heartbeat's runs, it has a grace until ${until} to report.`;
  }
  if (!streak || streak.status === "ok") {
    const isNews =
      !schedule && row && row.class !== "ok" && service.id !== SELF && (row.class !== "never_seen" || row.overdue);
    return isNews ? "No run has seen this yet; the next one will." : shareSoFar;
  }
  if (inMaintenance(snapshot, service.id)) return "No incident is open, since failure is expected during maintenance.";
  if (streak.count === 0 && schedule)
    return "No incident is open yet: after a gap in heartbeat's runs, the next run must confirm a network failure.";
  if (streak.count >= policy.failAfter)
    return "No incident is open, since it failed during maintenance; one opens if it is found failing again.";
  return (
    shareSoFar ??
    `No incident is open yet: that takes ${policy.failAfter} bad results in a row, and it has had ${streak.count}.`
  );
}

function describeHealing({ service, policy }: Explanation): string {
  if (service.streak?.status !== "ok") return "";
  return failsTooOften(service, policy)
    ? ` It stays open, since ${describeTally(service, policy)}.`
    : ` It closes after ${policy.recoverAfter} good results in a row, and has had ${service.streak.count}.`;
}

function describeAgent({ agent }: Explanation): string | undefined {
  if (!agent) return undefined;
  const { calls, tokens, cost } = agent.today;
  const price = cost ? `, ${formatCost(cost)}` : "";
  const spent = tokens ? ` (${plural(tokens, "token")}${price})` : "";
  const capped = agent.capped ? ` There is no call before midnight: ${agent.capped}.` : "";
  return `Its agent "${agent.id}" has been called ${plural(calls, "time")} today${spent}; the cap is ${agent.cap}.${capped}`;
}
