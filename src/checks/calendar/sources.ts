import { promises as fs } from "node:fs";
import { basename } from "node:path";
import { addAbortSignal } from "node:stream";
import { firstOf, type WaitingFor, withDeadline } from "../../system/deadline.ts";
import { readFileBytes, resolvePath } from "../../system/files.ts";
import { ErrorAnswer } from "../../system/http/error-answer.ts";
import { basicAuth, describeLoginOffer, type HttpResponse, request } from "../../system/http.ts";
import { failedInHandshake } from "../../system/network-errors.ts";
import { LIMITS } from "../../text/limits.ts";
import type { ProbeContext } from "../check-type.ts";
import { cannot } from "../files.ts";
import type { Connection } from "./caldav.ts";
import { type CalendarText, decodeCalendar } from "./components.ts";
import type { CalendarKeys } from "./keys.ts";
import type { TimeRange } from "./recurrence.ts";

/** Of the check's timeout. The rest is for reading the sources that did answer. */
const SHARE_FOR_SERVERS = 0.8;

/** Opens all sources at once. */
export function openSources(check: CalendarKeys, window: TimeRange, context: ProbeContext): Promise<CalendarText[]>[] {
  const { source = [], caldav_url, user, password = "" } = check;
  const { workspace, signal, env, trust } = context;
  const login = user === undefined ? undefined : basicAuth(user, password);
  const places = caldav_url ? [...source, new URL(caldav_url)] : source;

  return places.map(async (place, index) => {
    if (typeof place === "string") {
      const path = resolvePath(place, workspace);
      return openPath(path, signal).catch(cannot(`read ${path}`));
    }
    const ask = async (until: AbortSignal, waitingFor: WaitingFor): Promise<CalendarText[]> => {
      waitingFor(() => place.host);
      const connection = { signal: until, env, trust, read: LIMITS.calendar };
      const documents =
        index < source.length
          ? await openUrl(place, caldav_url ? undefined : login, connection)
          : await (await import("./caldav.ts")).queryCaldav(place, login, window, connection);
      context.waitingFor(() => "the events to be read");
      return documents;
    };
    if (places.length === 1) return ask(signal, context.waitingFor);
    return withDeadline(context.timeout * SHARE_FOR_SERVERS, (own, waitingFor) =>
      ask(firstOf(own, signal), waitingFor),
    );
  });
}

async function openPath(path: string, signal: AbortSignal): Promise<CalendarText[]> {
  const files = (await fs.stat(path)).isDirectory() ? await findCalendarFiles(path, signal) : [path];
  // A share that is not mounted looks just like this.
  if (files.length === 0) throw new Error("the folder holds no .ics file");
  const read = async (file: string): Promise<string> => decodeCalendar(await readFileBytes(file, LIMITS.calendar));
  return files.sort().map((name) => ({ name, isPart: files.length > 1, read: () => read(name) }));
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
