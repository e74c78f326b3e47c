export const ALL_CLEAR = "HEARTBEAT_OK";

/** The word with any bold or code marks around it, where no letter, digit or underscore goes on from it. */
const MARKED = `[*_\`~]*${ALL_CLEAR}[*_\`~]*`;
const AT_START = new RegExp(`^(?:\`{3}\\w*\\n)?${MARKED}(?![\\p{L}\\p{N}_])[.!:,]?(?:\\n\`{3})?`, "u");
const AT_END = new RegExp(`(?<![\\p{L}\\p{N}_*\`~])${MARKED}[.!]?[*_\`~]*$`, "u");

/** Whether an agent's reply is silent, and its text without the word. */
export function readReply(reply: string, ackMaxChars: number): { silent: boolean; text: string } {
  const whole = reply.trim();
  const rest = whole.replace(AT_START, "").replace(AT_END, "");
  return { silent: rest !== whole && [...rest.trim()].length <= ackMaxChars, text: rest.trim() };
}

export function describeRefusedTools(agent: string, tools: string[]): string {
  return `agent "${agent}" was refused ${[...new Set(tools)].join(", ")}; grant that in its "tools", or do not ask for it`;
}
