import { InputError } from "../text/errors.ts";
import { cut, tail } from "../text/text.ts";

type Comparison = "<" | ">" | "<=" | ">=";

export type Condition = { text: string } & (
  | { operator: Comparison; number: number }
  | { operator: "==" | "!=" | "contains:" | "not-contains:"; operand: string }
  | { operator: "matches:"; pattern: RegExp }
);

/** Runs a user's pattern. It is passed in because only the outside world can stop one that runs away. */
export type Matcher = (pattern: RegExp, text: string) => boolean;

export function parseCondition(written: string): Condition {
  const text = written.trim();
  const [, spelt = "", operand = ""] = /^(<=|>=|<|>|==|!=|(?:not-)?contains:|matches:)\s*(.*)$/is.exec(text) ?? [];
  const operator = spelt.toLowerCase();
  switch (operator) {
    case "<":
    case ">":
    case "<=":
    case ">=": {
      const number = parseNumber(operand);
      if (number === undefined) throw new InputError(`must have a number after "${operator}"`);
      return { text, operator, number };
    }
    case "==":
    case "!=":
      return { text, operator, operand: /^(""|'')$/.test(operand) ? "" : operand };
    case "contains:":
    case "not-contains:":
      if (operand === "") throw new InputError(`must have some text after "${operator}"`);
      return { text, operator, operand };
    case "matches:":
      return { text, operator, pattern: parsePattern(operand, ' after "matches:"') };
    default:
      throw new InputError("must start with <, >, <=, >=, ==, !=, contains:, not-contains: or matches:");
  }
}

export function parsePattern(source: string, where = ""): RegExp {
  try {
    if (source !== "") return new RegExp(source);
  } catch {
    // The same message serves an empty pattern and a broken one.
  }
  throw new InputError(`must have a valid regular expression${where}`);
}

/** A comma that cannot set off thousands: 1,234 may be either, but 0,234 and 1,23 are fractions. */
const DECIMAL_COMMA = /^(?![+-]?[1-9]\d{0,2},\d{3}(?!\d))([+-]?\d+),(?=\d)/;

/** A decimal number, which may end in `%`. Unlike with `Number`, empty text is not zero. */
export function parseNumber(text: string): number | undefined {
  const digits = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?) ?%?$/i.exec(
    text.trim().replace(DECIMAL_COMMA, "$1."),
  )?.[1];
  return digits !== undefined && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** The keys of a check that judges a value. */
export interface Conditions {
  condition?: Condition[];
  warn_condition?: Condition[];
}

export interface Miss {
  status: "failed" | "degraded";
  condition: Condition;
}

/** The first condition that the value does not meet. Those that fail a check come before those that degrade it. */
export function findMiss({ condition, warn_condition }: Conditions, value: string, matches: Matcher): Miss | undefined {
  const first = (status: Miss["status"], conditions: Condition[] = []): Miss | undefined => {
    const missed = conditions.find((each) => !holds(each, value, matches));
    return missed && { status, condition: missed };
  };
  return first("failed", condition) ?? first("degraded", warn_condition);
}

export function holds(condition: Condition, value: string, matches: Matcher): boolean {
  switch (condition.operator) {
    case "==":
      return value === condition.operand;
    case "!=":
      return value !== condition.operand;
    case "contains:":
      return value.includes(condition.operand);
    case "not-contains:":
      return !value.includes(condition.operand);
    case "matches:":
      return matches(condition.pattern, value);
    default:
      return compare(parseNumber(value) ?? NaN, condition.operator, condition.number);
  }
}

function compare(value: number, operator: Comparison, limit: number): boolean {
  return { "<": value < limit, ">": value > limit, "<=": value <= limit, ">=": value >= limit }[operator];
}

/** Whether the condition wants a number and the value is none. */
export function lacksNumber(condition: Condition, value: string): boolean {
  return "number" in condition && parseNumber(value) === undefined;
}

const QUOTE_LENGTH = 120;
const BEFORE_KEYWORD = 40;

/** What was seen and what was expected. `excerpt` makes text fit to print. */
export function describeMiss(
  condition: Condition,
  value: string,
  excerpt: (text: string, length: number) => string,
): string {
  const whole = excerpt(value, Infinity);
  if (condition.operator === "not-contains:") {
    const start = Math.max(0, whole.indexOf(condition.operand) - BEFORE_KEYWORD);
    return `found "${condition.operand}" in "${cut(tail(whole, whole.length - start), QUOTE_LENGTH)}"`;
  }
  const shown = cut(whole, QUOTE_LENGTH);
  const seen = value === "" ? "nothing" : parseNumber(value) === undefined ? `"${shown}"` : shown;
  // How a long text or a page begins says nothing about what it lacks.
  const instead = shown === whole && !whole.startsWith("<") ? `; got ${seen}` : "";
  if (condition.operator === "contains:") return `"${condition.operand}" is missing${instead}`;
  if (condition.operator === "matches:") return `nothing matches ${condition.pattern}${instead}`;
  return `got ${seen}${lacksNumber(condition, value) ? ", which is not a number" : ""}; expected ${condition.text}`;
}
