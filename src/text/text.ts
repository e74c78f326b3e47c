import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { distance } from "fastest-levenshtein";
import { anyLiteral } from "./patterns.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are made of them
const TERMINAL_ESCAPE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

/** Text that a terminal only shows. Line breaks stay. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  // Control characters but tab and line feed, lone surrogates, and the marks that reorder text on screen.
  const unprintable = /(?![\t\n])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;
  return text
    .replace(TERMINAL_ESCAPE, "")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(unprintable, "");
}

export function oneLine(text: string): string {
  return (/[^ -~]| {2}/.test(text) ? printable(text).replace(/\s+/g, " ") : text).trim();
}

/** At most `length` UTF-16 units, with an ellipsis where text is missing. Never splits a surrogate pair. */
export function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/\p{Cs}$/u, "")}…`;
}

/** Like `cut`, but keeps the end. */
export function tail(text: string, length: number): string {
  if (text.length <= length) return text;
  return `…${text.slice(text.length - length + 1).replace(/^\p{Cs}/u, "")}`;
}

/** What is new in a log is at its end, and in a listing it may be at either. */
export function keepEnds(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return `${cut(text, half)}\n[${text.length - 2 * half} characters left out]\n${tail(text, half)}`;
}

/** Gives each line a full stop unless it has its own end, so that it can be joined to the next. */
export function asSentence(text: string): string {
  return text.replace(/(?<=[^.?!:\s])$/gm, ".");
}

/** Whether the text holds one of the phrases, in any letter case. With no phrases, any text does. */
export function holdsAny(text: string, phrases: readonly string[] = []): boolean {
  const plain = (words: string): string => words.normalize().toLowerCase();
  return phrases.length === 0 || phrases.some((phrase) => plain(text).includes(plain(phrase)));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 5): string {
  const rest = items.length - most;
  return rest > 0 ? `${items.slice(0, most).join(", ")} and ${rest} more` : items.join(", ");
}

/** " (a, b)" of the remarks that are not empty, or nothing. */
export function inBrackets(...remarks: string[]): string {
  const words = remarks.filter(Boolean).join(", ");
  return words && ` (${words})`;
}

function nearest(word: string, known: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  // Two letters swapped count as two edits, but are a likelier slip than any other two.
  const letters = (text: string): string => [...text].sort().join("");
  const own = letters(wanted);
  let best: string | undefined;
  let bestDistance = Infinity;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    const edits = distance(wanted, lower) - (lower.length === wanted.length && letters(lower) === own ? 1 : 0);
    const isClose = edits <= Math.max(1, Math.floor((wanted.length + 1) / 3.5)) && edits < wanted.length - 1;
    const apart = isClose ? edits : wanted.length > 3 && lower.includes(wanted) ? 2.5 : Infinity;
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** The end of a sentence about an unknown word: ` Did you mean "x"?`, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const guess = nearest(word, known);
  return guess === undefined ? "" : ` Did you mean "${guess}"?`;
}

/** What a byte that is no UTF-8 is read as. A password or a path that has one is no longer what was written. */
export const UNREADABLE = "\ufffd";
export const NOT_UTF8 = `has a character that could not be read (${UNREADABLE}); save the file as UTF-8`;

/** UTF-8, or UTF-16 where a BOM says so. Every line ends in a line feed, and a BOM that was saved twice is gone too. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes)
    .replace(/^\ufeff+/, "")
    .replace(/\r\n?/g, "\n");
}

/** A short fingerprint (two FNV-1a passes). It tells versions apart; it does not resist attack. */
export function fingerprint(text: string): string {
  let low = 0x811c9dc5 | 0;
  let high = 0x050c5d1f;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995);
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

/** Puts an ellipsis for each of these words, in any letter case, where it is not a part of a longer one. */
export function withoutWords(text: string, words: readonly string[]): string {
  const lower = text.toLowerCase();
  const found = words.filter((word) => lower.includes(word.toLowerCase()));
  if (found.length === 0) return text;
  return text.replace(new RegExp(`(?<![\\p{L}\\p{N}])(?:${anyLiteral(found)})(?![\\p{L}\\p{N}])`, "giu"), "…");
}

/** The name, or else the first of "name-2", "name-3" and so on that is free. */
export function uniqueName(name: string, isTaken: (name: string) => boolean): string {
  let unique = name;
  for (let count = 2; isTaken(unique); count++) unique = `${name}-${count}`;
  return unique;
}
