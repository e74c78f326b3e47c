import { text } from "../schema/fields.ts";

/** For the commands that read a period with `parsePeriod`. */
export const PERIOD_FLAGS = {
  since: { usage: "--since <time>", help: "from this time on, or a duration such as 7d", field: text("") },
  until: { usage: "--until <time>", help: "up to this time (default: now)", field: text("") },
};
