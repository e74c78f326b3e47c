export const ALL_CLEAR = "HEARTBEAT_OK";

const MARKS = "[*_`]{0,4}";
/** NO_REPLY is OpenClaw's other word for silence. */
const WORD = String.raw`(?:HEARTBEAT\\?_OK|NO\\?_REPLY)`;
/** The word at the end of a line or sentence, in any marks, or alone in a fence. */
const CLOSING = String.raw`\x60{3}\w*\n${WORD}\n\x60{3}|${MARKS}${WORD}${MARKS}(?:[.!]${MARKS}(?!\S)|(?=[ \t]*$))`;
const QUOTATIONS = [
  /```[\s\S]*?(?:```|(?![\s\S]))|~~~[\s\S]*?~~~|`[^`\n]+`/,
  />(?<=^[ \t]*>).*/,
  /"(?<!\d")[^"]*"|[“„][^“„”]*[”“]|«[^«»]*»/,
  /(?<!\w)['‘](?:[^'‘’\n]|\b['’]\b)*['’](?!\w)/,
];
/** A quotation is matched whole, so that the word is not found inside it. */
const WORD_OR_QUOTATION = new RegExp(`(${CLOSING})\\s*|${QUOTATIONS.map(({ source }) => source).join("|")}`, "gm");

/** A reply is silent only if the word stands unquoted as a line or sentence. `text` is what stands beside it. */
export function readReply(reply: string, ackMaxChars: number): { silent: boolean; text: string } {
  const whole = reply.trim();
  const hasParts = (whole.match(/^#+ /gm)?.length ?? 0) > 1;
  const text = whole
    .replace(WORD_OR_QUOTATION, (found, word, at) =>
      word && startsSentence(whole.slice(0, at), hasParts) ? "" : found,
    )
    .trim();
  return { silent: text !== whole && [...text].length <= ackMaxChars, text };
}

/** After a colon, a list's number or one of several headings, the word is said of one item and not of the whole. */
function startsSentence(before: string, hasParts: boolean): boolean {
  if (before === "") return true;
  const words = before.trimEnd();
  const [gap, end] = [before.slice(words.length), words.slice(-200)];
  if (gap === "" || /(:[*_]*|(^|\n)\s*\d+\.)$/.test(end) || (hasParts && /(^|\n)#+ .*$/.test(end))) return false;
  return gap.includes("\n") || /[.!。][*_]*$/.test(end);
}

export function describeRefusedTools(agent: string, tools: string[]): string {
  return `agent "${agent}" was refused ${[...new Set(tools)].join(", ")}; grant that in its "tools", or do not ask for it`;
}
