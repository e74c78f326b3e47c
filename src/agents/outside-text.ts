/** How text that the owner did not write enters a prompt. */
import { fenceFor } from "../text/markdown.ts";
import { keepEnds } from "../text/text.ts";

/** An "@" that starts a word. One inside a mail address does not. */
const MENTION = /(?<![A-Za-z0-9\\])@(?=\S)/g;

/** Agent programs replace "@path" with that file before the model sees it. They leave "\@path" alone. */
export function inert(text: string): string {
  return text.replace(MENTION, "\\@");
}

/** In a fence that it cannot close, and cut in the middle to `length` characters. Redact it first. */
export function asData(text: string, length = Infinity): string {
  const data = inert(keepEnds(text, length));
  const fence = fenceFor(data);
  return `${fence}data\n${data}\n${fence}`;
}
