/** Outside text on its way to being stored, printed, sent or put in a prompt. Secrets go before anything is cut. */
import type { FullConfig } from "../../config/model.ts";
import type { Evidence, Result } from "../../core/model/result.ts";
import { mapStrings } from "../../text/json.ts";
import { cut, oneLine, printable, tail } from "../../text/text.ts";

type Redacting = Pick<FullConfig, "redact">;

export const MESSAGE_LENGTH = 2000;
const DETAIL_LENGTH = 4000;
/** Of each part. A failing check adds this much to its history with every run. */
const EVIDENCE_LENGTH = 1000;
const NEWS_LENGTH = 16_000;

/** Colour codes go first, since a secret with one inside it would pass for other text. */
export function clean({ redact }: Redacting, text: string): string {
  return redact(printable(text));
}

export function excerpter(config: Redacting): (text: string, length?: number) => string {
  return (text, length = 200) => cut(oneLine(clean(config, text)), length);
}

export function cleanNews(config: Redacting, text: string): string {
  return cut(clean(config, text).trim(), NEWS_LENGTH);
}

/** A program says last what went wrong, and a server first. */
export function cleanEvidence(config: Redacting, evidence: Evidence = {}): Evidence | undefined {
  const parts = Object.entries(evidence).flatMap(([part, text]) => {
    const kept = (part === "body" ? cut : tail)(clean(config, text).trim(), EVIDENCE_LENGTH);
    return kept ? [[part, kept]] : [];
  });
  return parts.length > 0 ? Object.fromEntries(parts) : undefined;
}

export function cleanResult(config: Redacting, result: Result): Result {
  const { message, value, details, items, evidence, news } = result;
  return {
    ...result,
    message: excerpter(config)(message, MESSAGE_LENGTH),
    value: value && clean(config, value),
    details: mapStrings(details, (text) => cut(clean(config, text), DETAIL_LENGTH)),
    evidence: evidence && cleanEvidence(config, evidence),
    items: items?.map((item) => ({ ...item, message: excerpter(config)(item.message) })),
    news: news && cleanNews(config, news),
    aside: result.aside && clean(config, result.aside),
    outdated:
      news && result.outdated ? { ...result.outdated, news: cleanNews(config, result.outdated.news) } : undefined,
  };
}
