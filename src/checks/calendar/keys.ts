import { type Conflict, list, number, optional, parsed, text, url, type Values } from "../../schema/fields.ts";
import { trustKeys } from "../../schema/trust.ts";
import { InputError } from "../../text/errors.ts";

export const calendarKeys = {
  source: optional(list(parsed(text("An .ics file, a folder of them, or an http, https or webcal URL."), parseSource))),
  caldav_url: optional(url("A CalDAV server, or one calendar on it.")),
  user: optional(text("The login for caldav_url or, without that, for the URLs in source.")),
  password: optional(text("The user's password, often an app password.")),
  email: optional(list(text("Your address as an attendee, or a list. Events that you declined are left out."))),
  ...trustKeys,
  lookahead_hours: optional(number("How far ahead to look.", { max: 87_600 }), 24),
};

export type CalendarKeys = Values<typeof calendarKeys>;

export function sourcesConflict({ source = [], caldav_url, user, password }: CalendarKeys): Conflict | undefined {
  if (source.length === 0 && !caldav_url) return { key: "source", message: 'it needs "source" or "caldav_url"' };
  if (password && !user) return { key: "password", message: '"password" needs "user"' };
  const hosts = new Set(source.flatMap((place) => (place instanceof URL ? [place.host] : [])));
  if (!user || caldav_url || hosts.size <= 1) return undefined;
  return { key: "user", message: '"user" would be sent to several hosts; put each login in its own URL' };
}

/** A path stays text. */
function parseSource(source: string): string | URL {
  const scheme = /^\s*([a-z][\w+.-]*):\/\//i.exec(source)?.[1];
  if (scheme === undefined) return source;
  if (/^(https?|webcals?)$/i.test(scheme) && URL.canParse(source) && new URL(source).host) return new URL(source);
  throw new InputError("must be a path, or a URL that starts with http://, https:// or webcal://");
}
