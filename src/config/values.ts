/** The values of config keys that need more than a plain field. */
import * as v from "valibot";
import { MOST_RESULTS, nameFault } from "../core/model/config.ts";
import { holding } from "../schema/content.ts";
import {
  described,
  type Field,
  number,
  numberOrText,
  optional,
  parsed,
  period,
  refuse,
  text,
  textTable,
  where,
} from "../schema/fields.ts";
import { didYouMean } from "../text/text.ts";
import { formatDuration } from "../time/duration.ts";
import { parseDate } from "../time/when.ts";
import { isZone } from "../time/zone.ts";

export const count = (description: string): Field<number> => number(description, { min: 1, whole: true });

export function name(description: string): Field<string> {
  return parsed(text(description), (name) => {
    const fault = nameFault(name);
    return fault ? refuse(fault) : name;
  });
}

export function title(description: string): v.OptionalSchema<Field<string>, undefined> {
  return optional(holding("prose", text(description)));
}

export function zone(description: string): Field<string> {
  return parsed(text(description), (zone) => {
    if (isZone(zone)) return zone;
    const guess = didYouMean(zone, Intl.supportedValuesOf("timeZone"));
    return refuse(`must be the IANA name of a time zone.${guess || ' An example is "America/New_York"'}`);
  });
}

/** It stays text: which instant it is depends on the zone, which is not known here. */
export function date(description: string): Field<string> {
  return parsed(text(description), (written) => {
    parseDate(written, "UTC");
    return written;
  });
}

export function atLeast(least: number, description: string): Field<number> {
  return where(period(description), (length) => length >= least, `must be ${formatDuration(least)} or more`);
}

export function distinct(items: Field<string[]>): Field<string[]> {
  const filled = where(items, (all) => all.every((item) => item.trim()), "must not have an empty item");
  return where(filled, (all) => new Set(all).size === all.length, "must not have the same item twice");
}

export function labels(description: string): Field<Record<string, string>> {
  const rule = "a label is letters, digits and _, and not alertname, host, service or state";
  return parsed(textTable(description), (table) => {
    const bad = Object.keys(table).find((label) => !/^(?!__|(alertname|host|service|state)$)[a-zA-Z_]\w*$/.test(label));
    return bad === undefined ? table : refuse(`must not have "${bad}": ${rule}`);
  });
}

export function note(description: string): Field<string> {
  const message = "must be at most 1000 characters; link to the rest";
  return parsed(text(description), (note) => (note.length > 1000 ? refuse(message) : note.trim()));
}

/** A count in a row, or a share such as "3 of 10". */
export function countOrShare(description: string): Field<{ bad: number; among?: number }> {
  const [message, inARow] = ['must be a whole number, or a share such as "3 of 10"', count("")];
  return parsed(described(numberOrText(message), description), (value) => {
    const [, bad, among] = /^\s*(\d+)\s*of\s*(\d+)\s*$/i.exec(`${value}`)?.map(Number) ?? [];
    if (bad === undefined || among === undefined) {
      const { success, output, issues } = v.safeParse(inARow, value);
      return success ? { bad: output } : refuse(Number.isInteger(Number(value)) ? issues[0].message : message);
    }
    if (among > MOST_RESULTS) refuse(`must have at most ${MOST_RESULTS} as its second number`);
    if (bad < 1 || bad > among) refuse("must have a first number between 1 and its second number");
    return { bad, among };
  });
}
