import type { HttpRequest } from "../../system/http.ts";

/** One iCalendar text. */
export interface CalendarText {
  /** Fit for a message: a path or a host, never the rest of a URL, which is often a secret. */
  name: string;
  /** Whether it is one of many in its source, which still stands without it. */
  isPart: boolean;
  /** The addresses of the account that it came from. */
  addresses?: string[];
  read(): Promise<string>;
}

/** What all requests of a check have in common. */
export type Connection = Pick<HttpRequest, "signal" | "env" | "trust" | "read">;
