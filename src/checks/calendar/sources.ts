import { promises as fs } from "node:fs";
import { basename } from "node:path";
import { addAbortSignal } from "node:stream";
import { withDeadline } from "../../system/deadline.ts";
import { describeFileError, readFileBytes, resolvePath } from "../../system/files.ts";
import { ErrorAnswer } from "../../system/http/error-answer.ts";
import { basicAuth, describeLoginOffer, type HttpResponse, request } from "../../system/http.ts";
import { failedInHandshake } from "../../system/network-errors.ts";
import { LIMITS } from "../../text/limits.ts";
import { listSome } from "../../text/text.ts";
import type { ProbeContext } from "../check-type.ts";
import type { CalendarText, Connection } from "./document.ts";
import { decodeCalendar } from "./folds.ts";
import type { CalendarKeys } from "./keys.ts";
import type { TimeRange } from "./recurrence.ts";

type CalendarSource = () => Promise<CalendarText[]>;

/** Of the check's timeout. The rest is for reading the sources that did answer. */
const SHARE_FOR_SERVERS = 0.8;

export async function listSources(
  check: CalendarKeys,
  window: TimeRange,
  context: ProbeContext,
): Promise<CalendarSource[]> {
  const { source = [], caldav_url, user, password = "" } = check;
  const { workspace, signal, env, trust } = context;
  const login = user === undefined ? undefined : basicAuth(user, password);

  const awaited: URL[] = [];
  const isAlone = source.length + (caldav_url ? 1 : 0) === 1;
  const fetchFrom = async (
    url: URL,
    fetch: (connection: Connection) => Promise<CalendarText[]>,
  ): Promise<CalendarText[]> => {
    awaited.push(url);
    context.waitingFor(() => listSome([...new Set(awaited.map(({ host }) => host))]) || "the events to be read");
    const ask = (until: AbortSignal): Promise<CalendarText[]> =>
      fetch({ signal: until, env, trust, read: LIMITS.calendar });
    try {
      if (isAlone) return await ask(signal);
      return await withDeadline(context.timeout * SHARE_FOR_SERVERS, (own, waitingFor) => {
        waitingFor(() => url.host);
        return ask(AbortSignal.any([signal, own]));
      });
    } finally {
      awaited.splice(awaited.indexOf(url), 1);
    }
  };

  const sources = source.map((place): CalendarSource => {
    if (typeof place === "string") return () => openPath(resolvePath(place, workspace), signal);
    return () => fetchFrom(place, (connection) => openUrl(place, caldav_url ? undefined : login, connection));
  });
  if (caldav_url) {
    const { queryCaldav } = await import("./caldav.ts");
    const server = new URL(caldav_url);
    sources.push(() => fetchFrom(server, (connection) => queryCaldav(server, login, window, connection)));
  }
  return sources;
}

async function openPath(path: string, signal: AbortSignal): Promise<CalendarText[]> {
  const file = (name: string, isPart: boolean): CalendarText => ({
    name,
    isPart,
    read: () =>
      readFileBytes(name, LIMITS.calendar).then(decodeCalendar, (error) =>
        Promise.reject(new Error(describeFileError(error))),
      ),
  });
  try {
    if (!(await fs.stat(path)).isDirectory()) return [file(path, false)];
    const found = await findCalendarFiles(path, signal);
    // A share that is not mounted looks just like this.
    if (found.length === 0) throw new Error("the folder holds no .ics file");
    return found.sort().map((name) => file(name, found.length > 1));
  } catch (error) {
    throw new Error(`cannot read ${path}: ${describeFileError(error)}`);
  }
}

/** Hidden files and folders are left out: sync tools and servers keep caches and old versions in them. */
async function findCalendarFiles(folder: string, signal: AbortSignal): Promise<string[]> {
  const { readdirp } = await import("readdirp");
  const isCalendar = (path: string): boolean => /^[^.].*\.(ics|ical)$/is.test(basename(path));
  const entries = readdirp(folder, {
    fileFilter: ({ path }) => isCalendar(path),
    directoryFilter: ({ basename }) => !basename.startsWith("."),
  });
  const found: string[] = [];
  entries.on("warn", (error: NodeJS.ErrnoException) => {
    // A broken link to a calendar is kept, so that reading it names the cause. Other broken links and loops hide nothing.
    if (error.path && isCalendar(error.path)) found.push(error.path);
    else if (error.syscall === "scandir") entries.destroy(error);
  });
  for await (const { fullPath } of addAbortSignal(signal, entries)) found.push(fullPath);
  return found;
}

async function openUrl(url: URL, login: string | undefined, connection: Connection): Promise<CalendarText[]> {
  const response = await download(url, login, connection);
  const { status, body } = response;
  if (status !== 200) {
    const clauses = [`${url.host} answered HTTP ${status} when asked for the calendar`, describeLoginOffer(response)];
    throw new ErrorAnswer(clauses.filter(Boolean).join(": "), { url: url.href, body });
  }
  return [{ name: `the calendar at ${url.host}`, isPart: false, read: async () => decodeCalendar(body) }];
}

async function download(url: URL, login: string | undefined, connection: Connection): Promise<HttpResponse> {
  const headers = { accept: "text/calendar, */*;q=0.5", ...(login && { authorization: login }) };
  const get = (scheme: string): Promise<HttpResponse> =>
    request({ ...connection, headers, url: url.href.replace(/^webcals?:/, scheme) });
  try {
    return await get("https:");
  } catch (error) {
    // webcal: does not say whether its port speaks TLS. A password never takes the second try.
    const mayBePlain = url.protocol === "webcal:" && !["", "443"].includes(url.port) && !login && !url.username;
    if (mayBePlain && failedInHandshake(error)) return get("http:");
    throw error;
  }
}
