import { mail } from "../../src/checks/mail.ts";
import { probe } from "./probe.ts";

/** Probes a mailbox again and again, handing each result's memo to the next probe as a run does. */
export function watchMail(keys) {
  let memo: unknown;
  return async (changes = {}, context = {}) => {
    const result = await probe(mail, { ...keys, ...changes }, { memo, ...context });
    if (result.memo !== undefined) memo = JSON.parse(JSON.stringify(result.memo));
    return result;
  };
}
