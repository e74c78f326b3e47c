/** The answer to "why was I not told?", as a colleague would give it. */

import { ackOn } from "../core/incidents/acks.ts";
import { maintenancePeriods } from "../core/incidents/maintenance.ts";
import { describeTally, failsTooOften } from "../core/incidents/tally.ts";
import type { Explanation } from "../core/report/explanation.ts";
import { plural, printable } from "../text/text.ts";
import { describeAck } from "./ack.ts";
import { describeLastResult } from "./classes.ts";
import { formatCost } from "./cost.ts";
import { renderEvidence } from "./evidence.ts";
import { explainAction } from "./explain-action.ts";
import { explainChannel } from "./explain-channel.ts";
import { describeNextRun, describeScheduler } from "./explain-schedule.ts";
import { describePeriod } from "./maintenance.ts";
import { describeNoIncident } from "./no-incident.ts";
import { describeTime } from "./times.ts";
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

function describeStatus({ service: { name }, status, schedule }: Explanation): string {
  if (schedule?.decision.reason === "off") return `${name} is turned off.`;
  if (!status) return `${name} has not run yet.`;
  const { health, shown } = status;
  if (shown.class === "never_seen") return `${name} ${shown.reason}.`;
  const verb = {
    parse_error: "cannot be read",
    failed: "has failed",
    stale: "has gone quiet",
    degraded: "is degraded",
    unknown_age: shown.isUnknown ? "is unknown" : "is of unknown age",
    ok: health === "maintenance" ? "is in maintenance" : "is ok",
  };
  const last = describeLastResult(status);
  const reason = shown.reason && `: ${shown.reason}`;
  return `${name} ${verb[shown.class]}${reason}${last ? ` (${last})` : ""}${reason ? "" : "."}`;
}

function describeLastRun({ snapshot, status }: Explanation): string | undefined {
  const { lastRun, lastSuccess, status: reported } = status?.row.record ?? {};
  if (lastRun === undefined) return undefined;
  const success =
    lastSuccess === undefined ? ", and has never been ok" : `, and was last ok ${describeTime(snapshot, lastSuccess)}`;
  return `It last ran ${describeTime(snapshot, lastRun)}${reported === "ok" ? "" : success}.`;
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

function describeHealing({ service, policy, health }: Explanation): string {
  if (health === "ok") return " The next run closes it.";
  if (service.streak?.status !== "ok") return "";
  return failsTooOften(service, policy)
    ? ` It stays open, since ${describeTally(service, policy)}.`
    : ` It closes after ${policy.recoverAfter} good results in a row, and has had ${service.streak.count}.`;
}

function describeAgent({ agent }: Explanation): string | undefined {
  if (!agent) return undefined;
  const { calls, tokens, cost } = agent;
  const price = cost ? `, ${formatCost(cost)}` : "";
  const spent = tokens ? ` (${plural(tokens, "token")}${price})` : "";
  const capped = agent.capped ? ` There is no call before midnight: ${agent.capped}.` : "";
  return `Its agent "${agent.id}" has been called ${plural(calls, "time")} today${spent}; the cap is ${agent.cap}.${capped}`;
}
