/** The answer to "why was I not told?", as a colleague would give it. */

import { ackOn } from "../core/incidents/acks.ts";
import { maintenancePeriods } from "../core/incidents/maintenance.ts";
import { describeTally, failsTooOften } from "../core/incidents/tally.ts";
import type { Explanation } from "../core/report/explanation.ts";
import { plural, printable } from "../text/text.ts";
import { describeAck } from "./ack.ts";
import { formatCost } from "./cost.ts";
import { renderEvidence } from "./evidence.ts";
import { explainAction } from "./explain-action.ts";
import { explainChannel } from "./explain-channel.ts";
import { describeNextRun, describeScheduler } from "./explain-schedule.ts";
import { describePeriod } from "./maintenance.ts";
import { describeTime } from "./times.ts";
import { describeNoIncident } from "./unsent.ts";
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
    unknown_age: row.isUnknown ? "is unknown" : "is of unknown age",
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
  const { snapshot, service, noIncident } = explanation;
  const { incident } = service;
  if (incident) {
    const ranOut = ackOn(snapshot, service) ? "" : " That has run out.";
    const ack = incident.ack ? ` It was acknowledged ${describeAck(snapshot, incident.ack)}.${ranOut}` : "";
    return `An incident began ${describeTime(snapshot, incident.since)}.${describeHealing(explanation)}${ack}`;
  }
  return noIncident && describeNoIncident(snapshot, service, noIncident);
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
