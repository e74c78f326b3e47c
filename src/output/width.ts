/** Text by the columns that it takes on a terminal. */
import measure from "fast-string-truncated-width";
import { wrapAnsi } from "fast-wrap-ansi";
import { oneLine } from "../text/text.ts";

const NOT_PLAIN = /[^ -~]/;

/** Colours take no room. Plain text takes the short way, as `status` measures thousands of names. */
export function widthOf(text: string): number {
  return NOT_PLAIN.test(text) ? measure(text).width : text.length;
}

/** Outside text, such as a file's name, as one line that a terminal only shows. */
export function shown(text: string): string {
  return NOT_PLAIN.test(text) ? oneLine(text) : text;
}

/** With an ellipsis where text is missing. */
export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const { index } = measure(text, { limit: width, ellipsisWidth: 1 });
  // The index can fall inside a surrogate pair.
  return `${text
    .slice(0, index)
    .replace(/\p{Cs}$/u, "")
    .trimEnd()}…`;
}

/** Like `clip`, but a word is whole or left out, unless that wastes half of the room. "in 10…" could be "in 104". */
export function clipAtWord(text: string, width: number): string {
  const clipped = clip(text, width);
  if (clipped === text || text.charAt(clipped.length - 1) === " ") return clipped;
  const words = clipped.replace(/[ ,;:(]* \S*$/, "");
  return words !== clipped && 2 * widthOf(words) >= width ? `${words}…` : clipped;
}

/** Breaks at spaces where it can. The last of `most` lines is clipped. */
export function wrap(text: string, width: number, most = Infinity): string[] {
  if (widthOf(text) <= width) return [text];
  const lines = wrapAnsi(text, width, { hard: true }).split("\n");
  return lines.length <= most ? lines : [...lines.slice(0, most - 1), clip(lines.slice(most - 1).join(" "), width)];
}
