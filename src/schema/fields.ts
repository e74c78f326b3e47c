/**
 * The kinds of value that a config key can hold. Each message finishes the sentence `"key" …`, and each description
 * is what an editor shows for the key.
 */
import * as v from "valibot";
import { InputError } from "../text/errors.ts";
import { isTable } from "../text/json.ts";
import { MAX_DURATION, parseDuration, SECOND } from "../time/duration.ts";
import { parseWindow, type Window } from "../time/window.ts";
import { type Condition, parseCondition } from "./condition.ts";

export type Field<T> = v.GenericSchema<unknown, T>;
export type Keys = v.ObjectEntries;
/** The values of a table that has passed these keys. */
export type Values<K extends Keys> = v.InferOutput<v.ObjectSchema<K, undefined>>;

/** A fault that only shows when keys are seen together. The message is a whole clause. */
export interface Conflict {
  key: string;
  message: string;
}

export const optional = v.optional;

/** Reads what `input` lets through with a parser that throws an `InputError`. */
export function parsed<In, Out>(input: Field<In>, parse: (value: In) => Out): Field<Out> {
  return v.pipe(
    input,
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      try {
        return parse(dataset.value);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        addIssue({ message: error.message });
        return NEVER;
      }
    }),
  );
}

/** Says what is wrong with a value, from within a parser. */
export function refuse(message: string): never {
  throw new InputError(message);
}

/** Only the values that pass. Unlike with valibot's `check`, JSON Schema need not know of the test. */
export function where<T>(input: Field<T>, passes: (value: T) => boolean, message: string): Field<T> {
  return parsed(input, (value) => (passes(value) ? value : refuse(message)));
}

export function described<T>(schema: Field<T>, description: string): Field<T> {
  return v.pipe(schema, v.description(description));
}

export function text(description: string): Field<string> {
  return v.pipe(v.string("must be text in quotes"), v.regex(/\S/, "must not be empty"), v.description(description));
}

/** Text that people also write as a bare number, such as a chat id. */
export function textOrNumber(description: string): Field<string> {
  return parsed(described(v.union([v.string(), v.number(), v.bigint()], "must be text"), description), String);
}

export function flag(description: string): Field<boolean> {
  return described(v.boolean("must be true or false"), description);
}

export function choice<const T extends string>(options: readonly T[], description: string): Field<T> {
  return described(v.picklist(options, `must be one of ${options.join(", ")}`), description);
}

interface Range {
  min?: number;
  max?: number;
  whole?: boolean;
}

export const numberOrText = (message: string): Field<number | string> => v.union([v.number(), v.string()], message);
const asNumber = (value: number | string): number => (/^\s*-?\d+(\.\d+)?\s*$/.test(`${value}`) ? Number(value) : NaN);

/** A number in quotes is taken as the number. */
export function number(description: string, { min = 0, max = 1e7, whole = false }: Range = {}): Field<number> {
  const kind = whole ? "a whole number" : "a number";
  return parsed(described(numberOrText(`must be ${kind}`), description), (value) => {
    const amount = typeof value === "number" ? value : asNumber(value);
    if (Number.isNaN(amount) || (whole && !Number.isInteger(amount))) throw new InputError(`must be ${kind}`);
    if (amount < min) throw new InputError(`must be at least ${min}`);
    if (amount > max) throw new InputError(`must be at most ${max}`);
    return amount;
  });
}

export function port(description: string): Field<number> {
  return number(description, { min: 1, max: 65_535, whole: true });
}

/** Milliseconds, written with a unit. */
export function duration(description: string): Field<number> {
  return parsed(described(v.string('must be a duration with its unit, such as "90s"'), description), parseDuration);
}

/** Milliseconds above zero, written with a unit. */
export function period(description: string): Field<number> {
  return parsed(duration(description), aboveZero);
}

/** Milliseconds above zero, written as seconds or with a unit. */
export function seconds(description: string): Field<number> {
  return parsed(described(numberOrText("must be seconds or a duration"), description), (value) =>
    aboveZero(Number.isNaN(asNumber(value)) ? parseDuration(`${value}`) : asNumber(value) * SECOND),
  );
}

function aboveZero(ms: number): number {
  return ms > 0 && ms <= MAX_DURATION ? ms : refuse("must be more than zero and under 100 years");
}

export function url(description: string, schemes: readonly string[] = ["http", "https"]): Field<string> {
  const message = `must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(" or ")}`;
  return parsed(described(v.string(message), description), (value) => {
    const address = value.trim();
    const scheme = /^(\w+):\/\//.exec(address)?.[1]?.toLowerCase() ?? "";
    return schemes.includes(scheme) && URL.canParse(address) ? address : refuse(message);
  });
}

/** One value, or a list of them. */
export function list<T>(item: Field<T>): Field<T[]> {
  const many = v.array(item);
  const one = parsed(item, (value) => [value]);
  // Not a union, whose one message would hide what is wrong with the item. JSON Schema is told of both forms.
  const either = v.union([item, many]) as Field<T[]>;
  const schema = v.lazy((input) => (input === undefined ? either : Array.isArray(input) ? many : one));
  return described(schema, v.getDescription(item) ?? "");
}

/** A `list` where an empty one would quietly watch nothing. */
export function oneOrMore<T>(item: Field<T>): Field<T[]> {
  return where(list(item), (items) => items.length > 0, "must not be an empty list");
}

/** A table with any keys. valibot's own would take a list for one. */
export function tableOf<T>(item: Field<T>, description: string, example: string): Field<Record<string, T>> {
  const message = `must be a table, such as ${example}`;
  const table = v.record(v.string(), item, message);
  const notAList = v.custom<Record<string, T>>(isTable, message);
  return described(
    v.lazy((input) => (Array.isArray(input) ? notAList : table)),
    description,
  );
}

/** A table of texts, such as headers or labels. */
export function textTable(description: string): Field<Record<string, string>> {
  return tableOf(textOrNumber(description), description, '{ name = "value" }');
}

export function headers(description: string): Field<Record<string, string>> {
  return parsed(textTable(description), (table) => {
    for (const [name, value] of Object.entries(table)) {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new InputError(`must not have a header named "${name}"`);
      if (/[^\t -~\xa0-\xff]/.test(value)) throw new InputError(`must have one line of Latin-1 text for "${name}"`);
    }
    return table;
  });
}

/** One condition, or a list of which all must hold. */
export function conditions(description: string): Field<Condition[]> {
  return oneOrMore(parsed(text(description), parseCondition));
}

export function windows(description: string): Field<Window[]> {
  return list(parsed(text(description), parseWindow));
}

/** Bytes, written as a number or as "10 MB". A kilobyte is 1,024 bytes. */
export function size(description: string): Field<number> {
  const message = 'must be bytes or a size such as "10 MB"';
  return parsed(described(numberOrText(message), description), (value) => {
    const [, amount, unit = ""] = /^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?\s*$/i.exec(`${value}`) ?? refuse(message);
    return Number(amount) * 1024 ** ["", "k", "m", "g", "t"].indexOf(unit.toLowerCase());
  });
}
