import type { Notice } from "../core/model/notice.ts";
import { describeActionIn, type Message, statusWords } from "../output/message.ts";
import { list, url } from "../schema/fields.ts";
import { trustKeys } from "../schema/trust.ts";
import { withDeadline } from "../system/deadline.ts";
import { describeError } from "../text/errors.ts";
import type { Table } from "../text/json.ts";
import { oneLine, printable } from "../text/text.ts";
import { MINUTE } from "../time/duration.ts";
import { formatUtc } from "../time/zone.ts";
import { type ChannelSettings, defineChannel, Refusal, type SendAttempt } from "./channel-type.ts";
import { endpoint, post } from "./post.ts";

const API = "api/v2/alerts";
/** An alert that is not sent again resolves itself after so many ticks, or minutes if that is longer. */
const TICKS_TO_LIVE = 4;
/** A resolve that lies in the server's future is lost, and our clock may be ahead of its clock. */
const BACKDATE = MINUTE;
/** A member's deadline must pass before the attempt's, or one that hangs would undo another's acceptance. */
const SHARE_OF_TIMEOUT = 0.8;

export const alertmanager = defineChannel({
  type: "alertmanager",
  summary: "Sends open incidents to Prometheus Alertmanager",
  style: "repeat",
  keys: { urls: list(url("Every member of the cluster, not a load balancer.")), ...trustKeys },

  conflict({ urls }, { tick }) {
    if (urls.length === 0) return { key: "urls", message: 'it needs at least one URL in "urls"' };
    if (tick !== undefined) return undefined;
    return {
      key: "type",
      message: 'it needs "tick" in [settings], such as tick = "1m", to know when an alert expires',
    };
  },

  async send({ urls }, message, attempt) {
    const alerts = withoutOutdated(message.notices).map((notice) => toAlert(notice, message, attempt.settings));
    const body = JSON.stringify(alerts);
    const outcomes = await Promise.all(urls.map((member) => tellMember(member, body, attempt)));
    const refusals = outcomes.filter((refusal) => refusal !== undefined);
    if (refusals.length === 0) return;
    const reasons = refusals.map((refusal) => refusal.message).join("; ");
    if (refusals.length < urls.length) return attempt.warn(reasons);
    throw new Refusal(reasons, {
      permanent: refusals.every(({ grounds }) => grounds.permanent),
      objection: refusals.some(({ grounds }) => grounds.objection === "size") ? "size" : undefined,
    });
  },
});

/** Incidents of one name share their labels, so the resolve of an earlier one would end the present one. */
function withoutOutdated(notices: Notice[]): Notice[] {
  const open = new Map(notices.filter(({ kind }) => kind !== "recovered").map((notice) => [notice.name, notice]));
  return notices.filter(({ name, incident }) => !open.has(name) || open.get(name)?.incident === incident);
}

/** The labels are an alert's identity, so all that can change during an incident is an annotation. */
function toAlert(notice: Notice, message: Message, { labels, tick = MINUTE }: ChannelSettings): Table {
  const { host, sentAt } = message;
  const { kind, name, status, since, until = sentAt } = notice;
  const over = kind === "recovered";
  const startsAt = Math.min(since, sentAt);
  const endsAt = over
    ? Math.max(startsAt, Math.min(until, sentAt - BACKDATE))
    : sentAt + TICKS_TO_LIVE * Math.max(tick, MINUTE);
  const alias = notice.alias ?? { host, name, labels };
  return {
    labels: { ...alias.labels, alertname: "HeartbeatServiceDown", host: alias.host, service: alias.name },
    annotations: {
      summary: oneLine(`${name} ${over ? statusWords(notice) : status} on ${host}`),
      description: printable(notice.message),
      status,
      action: describeActionIn(notice, message),
      note: notice.note && printable(notice.note),
    },
    startsAt: formatUtc(startsAt),
    endsAt: formatUtc(endsAt),
  };
}

/** Resolves to why the member did not accept, if it did not. */
async function tellMember(member: string, body: string, attempt: SendAttempt): Promise<Refusal | undefined> {
  const { host, pathname } = new URL(member);
  const url = pathname.endsWith(API) ? member : endpoint(member, API);
  try {
    await withDeadline(attempt.timeout * SHARE_OF_TIMEOUT, (signal) =>
      post({ url, body, accepted: ({ text }) => !text.startsWith("<") }, { ...attempt, signal }),
    );
    return undefined;
  } catch (error) {
    const reason = describeError(error);
    const grounds = error instanceof Refusal ? error.grounds : { permanent: false };
    return new Refusal(reason.startsWith(host) ? reason : `${host}: ${reason}`, grounds);
  }
}
