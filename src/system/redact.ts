export const REDACTED = "[redacted]";

export type Redact = (text: string) => string;

/** Shorter text turns up everywhere by chance, and hiding it would give it away. */
const SHORTEST_SECRET = 4;

/** Hides each secret, as it is and as a URL or JSON would spell it. */
export function redactor(secrets: Iterable<string>): Redact {
  const pattern = patternOf([...secrets]);
  return (text) => text.replace(pattern, REDACTED);
}

function patternOf(secrets: string[]): RegExp {
  const spellings = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).flatMap(spellingsOf);
  // Longest first, so that a URL goes whole and not just the token in it. The mark itself is left alone.
  const alternatives = [...new Set([...spellings, REDACTED])]
    .sort((a, b) => b.length - a.length)
    .map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(alternatives.join("|"), "g");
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
