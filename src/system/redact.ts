import { anyLiteral } from "../text/patterns.ts";
import { hideByForm, isSwitch, REDACTED } from "../text/secret-forms.ts";

export { REDACTED };

export type Redact = (text: string) => string;

/** Shorter text turns up in other words by chance, so it is hidden only as a word of its own. */
const SHORTEST_IN_A_WORD = 4;
/** V8 refuses a pattern with a very long literal, and quotes it in the error. So a long secret is hidden in pieces. */
const PIECE = /.{4,8000}/gs;

/** Hides each secret, as it is and as a URL or JSON would spell it, and what is a secret by its form. */
export function redactor(secrets: Iterable<string>): Redact {
  const pattern = patternOf([...secrets]);
  return (text) => hideByForm(text.replace(pattern, REDACTED));
}

function patternOf(secrets: string[]): RegExp {
  const spellings = secrets.filter((secret) => secret.length >= SHORTEST_IN_A_WORD).flatMap(spellingsOf);
  const pieces = spellings.flatMap((spelling) => spelling.match(PIECE) ?? []);
  const short = secrets.filter(
    (secret) => secret.length < SHORTEST_IN_A_WORD && /\w/.test(secret) && !isSwitch(secret),
  );
  const words = short.length > 0 ? `|(?<![A-Za-z\\d])(?:${anyLiteral(short)})(?![A-Za-z\\d])` : "";
  // Longest first, so that a URL goes whole and not just the token in it. The mark itself is left alone.
  return new RegExp(anyLiteral(new Set([...pieces, REDACTED])) + words, "g");
}

function spellingsOf(secret: string): string[] {
  const wellFormed = Buffer.from(secret).toString();
  return [
    secret,
    encodeURI(wellFormed),
    encodeURIComponent(wellFormed),
    new URLSearchParams({ "": secret }).toString().slice(1),
    JSON.stringify(secret).slice(1, -1),
  ];
}
