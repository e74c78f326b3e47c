import { described, type Field, numberOrText, parsed, refuse } from "./fields.ts";

/** An HTTP status such as 204, or a class of them such as "2xx". It is kept as text. */
export function statusPattern(description: string): Field<string> {
  const message = 'must be a status from 100 to 599, or a class such as "2xx"';
  return parsed(described(numberOrText(message), description), (written) => {
    const pattern = `${written}`.trim().toLowerCase();
    return /^[1-5](\d\d|xx)$/.test(pattern) ? pattern : refuse(message);
  });
}

export function matchesStatus(patterns: string[], status: number): boolean {
  return patterns.some((pattern) => `${status}`.startsWith(pattern.replace("xx", "")));
}
