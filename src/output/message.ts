import type { Notice } from "../core/model/notice.ts";
import { STATUSES, type Status } from "../core/model/result.ts";
import { groupBy } from "../text/group.ts";
import type { Table } from "../text/json.ts";
import { asSentence, cut, listSome, oneLine, printable } from "../text/text.ts";
import { formatLasted, MINUTE, wholeSeconds } from "../time/duration.ts";
import { formatNear, formatUtc, type Zone } from "../time/zone.ts";
import { actionReportJson, describeAction } from "./actions.ts";
import { groupHosts, type Line } from "./host-groups.ts";

/** All that one channel is owed at one sending, the most urgent first. */
export interface Message {
  host: string;
  sentAt: number;
  zone: Zone;
  notices: Notice[];
  /** The ids of the alerts that are `urgent`. */
  urgent?: string[];
  /** For a channel that takes replies: the buttons of a message with these notices, each with its signed body. */
  buttons?(notices: Notice[]): { label: string; body: string }[];
}

/** What a service asks of a text. */
interface TextRules {
  /** Makes the text inert for this service. */
  escape?(text: string): string;
  /** Whether the service takes this text, already escaped. */
  fits?(text: string): boolean;
}

/** Before any notice is left out, each one's own words are cut, but to no less than this. */
const SHORTEST_WORDS = 60;
/** About what a lock screen shows of a title, after the host. */
const TITLE_LENGTH = 70;
const MOST_HELD_NOTES = 5;
const MOST_HOSTS = 10;
const LONGEST_HOST = 255;
/** News that is older than this when it is sent says when it was found, unless it was for a set time. */
const FRESH_FOR = 2 * MINUTE;

/** The message as a person reads it. What does not fit is counted in its last line. */
export function renderMessage(
  message: Message,
  { escape: makeInert = (text) => text, fits = () => true }: TextRules = {},
): string {
  const notices = groupHosts(message.notices);
  const host = hostTag(message);
  const render = (shown: number, length: number): string => {
    const lines = notices.slice(0, shown).map((notice) => describeNotice(notice, message, length));
    if (notices.length === 1 && shown === 1) return makeInert(`${host} ${lines[0]}`);
    const rest = shown < notices.length ? [`… and ${notices.length - shown} more; see "heartbeat notifications"`] : [];
    return makeInert([`${host} ${tally(notices)}`, ...lines, ...rest].join("\n"));
  };

  const all = notices.length;
  const whole = render(all, Infinity);
  if (fits(whole)) return whole;
  if (fits(render(all, SHORTEST_WORDS))) {
    const length = largest(SHORTEST_WORDS, whole.length, (length) => fits(render(all, length)));
    return render(all, length);
  }
  const shown = largest(0, all, (shown) => fits(render(shown, SHORTEST_WORDS)));
  return render(shown, SHORTEST_WORDS);
}

/** The largest whole number that passes, between one that does and one that does not. */
function largest(passing: number, failing: number, passes: (value: number) => boolean): number {
  if (failing - passing <= 1) return passing;
  const middle = Math.floor((passing + failing) / 2);
  return passes(middle) ? largest(middle, failing, passes) : largest(passing, middle, passes);
}

/** One line for a subject or a title. */
export function renderTitle(message: Message): string {
  const notices = groupHosts(message.notices);
  const [only] = notices;
  if (!only || notices.length > 1) return `${hostTag(message)} ${namingTally(notices)}`;
  if (only.kind === "acknowledged") return `${hostTag(message)} ${whoTook(only)}`;
  const gist = only.kind === "news" ? `: ${cut(oneLine(only.message), SHORTEST_WORDS)}` : ` ${statusWords(only)}`;
  return `${hostTag(message)} ${oneLine(only.name)}${gist}${only.hosts ? ` on ${only.hosts.length} hosts` : ""}`;
}

/** The worst that is still so. Recoveries, missed incidents and news are no cause for alarm. */
export function messageStatus({ notices }: Message): Status {
  const open = notices.filter(({ kind }) => kind === "failing" || kind === "reminder" || kind === "flapping");
  return STATUSES.findLast((worst) => open.some(({ status }) => status === worst)) ?? "ok";
}

function hostTag({ host }: Message): string {
  return `[${cut(oneLine(host), LONGEST_HOST)}]`;
}

type Sending = Pick<Message, "sentAt" | "zone">;

/** `length` bounds each part that is somebody's own words. */
export function describeNotice(notice: Notice, sending: Sending, length = Infinity): string {
  const { note, until } = notice;
  const event = describeEvent(notice, sending, length);
  const advice = note !== undefined && until === undefined && `Note: ${cut(oneLine(note), length)}`;
  const held = [...groupBy(notice.heldNotes ?? [], (held) => held.note)]
    .filter(([text]) => text !== note)
    .slice(0, MOST_HELD_NOTES)
    .map(
      ([text, alike]) => `Note on ${listSome(alike.map(({ name }) => oneLine(name)))}: ${cut(oneLine(text), length)}`,
    );
  const more = [describeDamping(notice, sending), describeActionIn(notice, sending, length), advice, ...held].filter(
    Boolean,
  );
  return more.length > 0 ? [asSentence(event), ...more].join(" ") : event;
}

function describeDamping({ dampedUntil }: Notice, { sentAt, zone }: Sending): string | undefined {
  if (dampedUntil === undefined) return undefined;
  const end = formatNear(dampedUntil, sentAt, zone);
  return `Unless it gets worse, further changes are held back until ${end}, when you are told how it stands.`;
}

export function describeActionIn(
  { action, notActing }: Notice,
  { sentAt, zone }: Sending,
  length?: number,
): string | undefined {
  const ran = action && describeAction(action, (at) => formatNear(at, sentAt, zone), length);
  return [ran, notActing && `on_fail does not run: ${notActing}.`].filter(Boolean).join(" ") || undefined;
}

function describeEvent(notice: Line, { sentAt, zone }: Sending, length: number): string {
  const { kind, since, failedSince, until = sentAt, count = 1, holding = [], ack } = notice;
  const name = oneLine(notice.name);
  const words = cut(kind === "news" ? printable(notice.message).trim() : oneLine(notice.message), length);
  const { hosts } = notice;
  const where = hosts ? ` on ${hosts.length} hosts: ${listSome(hosts.map(oneLine), MOST_HOSTS)}` : "";
  const said = `${where}${words && `: ${words}`}`;
  const time = (at: number): string => formatNear(at, sentAt, zone);
  const lasted = formatLasted(notice.duration ?? until - (failedSince ?? since));
  const [start, earlier] = [
    time(failedSince ?? since),
    failedSince === undefined ? "" : `, not ok since ${time(since)}`,
  ];
  const held = holding.length > 0 ? `; holding alerts for ${listSome(holding.map(oneLine))}` : "";
  switch (kind) {
    case "news":
      return `${name}${said}${notice.due === undefined && sentAt - since > FRESH_FOR ? ` (found at ${time(since)})` : ""}`;
    case "recovered":
      if (notice.unwatched) return hosts ? `${name} is no longer watched${where}` : `${name} is ${words}`;
      return `${name} recovered after ${count > 1 ? `${count} outages, ${lasted} in all` : lasted}${said}`;
    case "missed": {
      const total = count > 1 && notice.duration !== undefined ? `, ${lasted} in all` : "";
      const when = `${count > 1 ? `${count} times ` : ""}between ${time(since)} and ${time(until)}${total}`;
      return `${name} ${notice.status} ${when}, and ${notice.unwatched ? "is no longer watched" : "that is over"}${said}`;
    }
    case "acknowledged":
      return `${whoTook(notice)}${said}${ack?.until === undefined ? "" : ` (until ${time(ack.until)})`}`;
    case "reminder": {
      const ranOut = ack ? `; the acknowledgement${ack.by ? ` by ${oneLine(ack.by)}` : ""} has ended` : "";
      return `${name} ${statusWords(notice)}${said} (since ${start}, for ${lasted}${earlier}${held}${ranOut})`;
    }
    default:
      return `${name} ${statusWords(notice)}${said} (since ${start}${earlier}${held})`;
  }
}

function whoTook({ ack, name }: Notice): string {
  return `${oneLine(ack?.by ?? "someone")} took ${oneLine(name)}`;
}

export function statusWords({ kind, status, unwatched }: Notice): string {
  if (kind === "recovered" && unwatched) return "no longer watched";
  if (kind === "failing") return status;
  if (kind === "reminder") return `still ${status === "failed" ? "failing" : status}`;
  return kind === "flapping" ? `flapping, ${status} again` : kind;
}

/** "3 failed, 1 recovered". */
function tally(notices: Notice[]): string {
  return namesByWord(notices)
    .map(([word, names]) => `${names.length} ${word}`)
    .join(", ");
}

/** "3 failed: api, db and 1 more; 1 recovered: web", with as many names as fit. */
function namingTally(notices: Notice[]): string {
  const groups = namesByWord(notices);
  const naming = (most: number): string =>
    groups.map(([word, names]) => `${names.length} ${word}: ${listSome([...new Set(names)], most)}`).join("; ");
  for (let most = Math.min(notices.length, TITLE_LENGTH); most > 0; most--) {
    if (naming(most).length <= TITLE_LENGTH) return naming(most);
  }
  return tally(notices);
}

function namesByWord(notices: Notice[]): [string, string[]][] {
  const groups = groupBy(notices, (notice) => (notice.kind === "flapping" ? notice.kind : statusWords(notice)));
  return [...groups].map(([word, alike]) => [word, alike.map(({ name }) => oneLine(name))]);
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

export function noticeJson(notice: Notice): Table {
  const { id, incident = "", kind, name, status, message, since, until, count, duration } = notice;
  const { holding, ack, action, notActing, heldNotes, note } = notice;
  const ended = until !== undefined && {
    until: formatUtc(until),
    duration_seconds: wholeSeconds(duration ?? until - since),
  };
  return {
    id,
    incident,
    kind,
    name,
    status,
    message: printable(message),
    since: formatUtc(since),
    ...ended,
    count,
    holding,
    ack: ack && { by: printable(ack.by ?? ""), until: formatUtc(ack.until) },
    action: action && actionReportJson(action),
    not_acting: notActing,
    held_notes: heldNotes?.map(({ name, note }) => ({ name, note: printable(note) })),
    note: note && printable(note),
  };
}
