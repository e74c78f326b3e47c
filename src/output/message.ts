import { formatDuration } from "../core/duration.ts";
import type { Table } from "../core/json.ts";
import type { Notice } from "../core/notice.ts";
import { cut, listSome, oneLine, printable } from "../core/text.ts";
import { formatNear, formatUtc, type Zone } from "../core/zone.ts";

/** All that one channel is owed at one moment, the most urgent first. */
export interface Message {
  host: string;
  sentAt: number;
  zone: Zone;
  notices: Notice[];
}

/** What a service asks of a text. */
export interface TextRules {
  /** Makes the text inert for this service. */
  escape?(text: string): string;
  /** Whether the service takes this text, already escaped. */
  fits?(text: string): boolean;
}

/** Before any notice is left out, each one's own words are cut, to these lengths in turn. */
const WORD_LENGTHS = [Infinity, 8000, 3500, 1700, 800, 300, 120];
const SHORTEST_WORDS = 60;

/** The message as a person reads it. What does not fit is counted in its last line. */
export function renderMessage(
  message: Message,
  { escape: makeInert = (text) => text, fits = () => true }: TextRules = {},
): string {
  const { notices } = message;
  const host = `[${oneLine(message.host)}]`;
  const render = (shown: number, length: number): string => {
    const lines = notices.slice(0, shown).map((notice) => describeNotice(notice, message, length));
    if (notices.length === 1 && shown === 1) return makeInert(`${host} ${lines[0]}`);
    const rest = shown < notices.length ? [`… and ${notices.length - shown} more; see "heartbeat notifications"`] : [];
    return makeInert([`${host} ${tally(notices)}`, ...lines, ...rest].join("\n"));
  };

  for (const length of WORD_LENGTHS) {
    const text = render(notices.length, length);
    if (fits(text)) return text;
  }
  let [fitting, tooMany] = [0, notices.length + 1];
  while (tooMany - fitting > 1) {
    const middle = Math.floor((fitting + tooMany) / 2);
    if (fits(render(middle, SHORTEST_WORDS))) fitting = middle;
    else tooMany = middle;
  }
  return render(fitting, SHORTEST_WORDS);
}

/** One line for a subject or a title. */
export function renderTitle({ host, notices }: Message): string {
  const [only] = notices;
  return oneLine(`[${host}] ${only && notices.length === 1 ? `${only.name} ${verdict(only)}` : tally(notices)}`);
}

export function describeNotice(
  notice: Notice,
  { sentAt, zone }: Pick<Message, "sentAt" | "zone">,
  length = Infinity,
): string {
  const { kind, since, until = sentAt, count = 1, holding = [] } = notice;
  const name = oneLine(notice.name);
  const words = cut(kind === "news" ? printable(notice.message).trim() : oneLine(notice.message), length);
  const time = (at: number): string => formatNear(at, sentAt, zone);
  const lasted = formatDuration(Math.floor((until - since) / 1000) * 1000);
  const held = holding.length > 0 ? `; holding alerts for ${listSome(holding.map(oneLine))}` : "";
  switch (kind) {
    case "news":
      return `${name}: ${words}`;
    case "recovered":
      return `${name} recovered after ${lasted}: ${words}`;
    case "missed":
      return `${name} ${notice.status} ${count > 1 ? `${count} times ` : ""}between ${time(since)} and ${time(until)}, and that is over: ${words}`;
    case "reminder":
      return `${name} ${verdict(notice)}: ${words} (since ${time(since)}, for ${lasted}${held})`;
    default:
      return `${name} ${verdict(notice)}: ${words} (since ${time(since)}${held})`;
  }
}

function verdict({ kind, status }: Notice): string {
  if (kind === "failing") return status;
  if (kind === "reminder") return `still ${status === "failed" ? "failing" : status}`;
  return kind === "flapping" ? `flapping, ${status} again` : kind;
}

/** "3 failed, 1 recovered". */
function tally(notices: Notice[]): string {
  const counts = new Map<string, number>();
  for (const notice of notices) {
    const word = notice.kind === "flapping" ? notice.kind : verdict(notice);
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].map(([word, count]) => `${count} ${word}`).join(", ");
}

/** The body of a webhook, and the stdin of a command. */
export function messageJson(message: Message): Table {
  const { host, sentAt, notices } = message;
  return {
    version: 1,
    host,
    sent_at: formatUtc(sentAt),
    text: renderMessage(message),
    notices: notices.map(noticeJson),
  };
}

export function noticeJson({
  id,
  incident = "",
  kind,
  name,
  status,
  message,
  since,
  until,
  count,
  holding,
}: Notice): Table {
  const ended = until !== undefined && {
    until: formatUtc(until),
    duration_seconds: Math.round((until - since) / 1000),
  };
  return { id, incident, kind, name, status, message, since: formatUtc(since), ...ended, count, holding };
}
