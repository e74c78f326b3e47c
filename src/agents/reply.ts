export const ALL_CLEAR = "HEARTBEAT_OK";

const MARKS = "[*_`]{0,4}";
/** NO_REPLY is OpenClaw's other word for silence. */
const WORD = String.raw`(?:HEARTBEAT\\?_OK|NO\\?_REPLY)`;
const FENCED = String.raw`\x60{3}\w*\n${WORD}\n\x60{3}`;
const MARKED = MARKS + WORD + MARKS;
const STOP = `[.!]${MARKS}`;
const FIRST = new RegExp(String.raw`^(?:${FENCED}|${MARKED}(?:${STOP}(?!\S)|(?=[ \t]*(?:\r?\n|$))))`);
const LAST = new RegExp(`(?:${FENCED}|${MARKED}(?:${STOP})?)$`);

/** After a colon or a list's number, the word is said of one item and not of the whole. */
function endsSentence(before: string): boolean {
  const words = before.trimEnd();
  const gap = before.slice(words.length);
  if (gap === "" || /(:[*_]*|(^|\n)\s*\d+\.)$/.test(words.slice(-20))) return false;
  return gap.includes("\n") || /[.!。][*_]*$/.test(words.slice(-5));
}

/** A reply is silent only if the word is its first or last line or sentence. `text` is what stands beside that. */
export function readReply(reply: string, ackMaxChars: number): { silent: boolean; text: string } {
  const whole = reply.trim();
  const rest = whole.replace(FIRST, "");
  const before = rest.replace(LAST, "");
  const text = (before.trim() === "" || endsSentence(before) ? before : rest).trim();
  return { silent: text !== whole && [...text].length <= ackMaxChars, text };
}

export function describeRefusedTools(agent: string, tools: string[]): string {
  return `agent "${agent}" was refused ${[...new Set(tools)].join(", ")}; grant that in its "tools", or do not ask for it`;
}
