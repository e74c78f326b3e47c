/** Which lines of a Markdown file are prose, code or comment. Lines keep their numbers. */
export interface MarkdownLine {
  /** Counted from 1. */
  number: number;
  /** The line, without any part that lies in an HTML comment. */
  text: string;
  kind: "prose" | "fence" | "code";
  /** For a fence mark and the code between: the fence's tag in lower case, or "". */
  tag?: string;
}

const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})\s*([^\s{]*)/;

export function readMarkdown(markdown: string): MarkdownLine[] {
  let fence: { mark: string; tag: string } | undefined;
  let inComment = false;

  return markdown.split("\n").map((text, index): MarkdownLine => {
    const number = index + 1;
    const [, mark, tag = ""] = (!inComment && FENCE.exec(text)) || [];
    if (fence) {
      const line = { number, text, tag: fence.tag };
      if (!mark?.startsWith(fence.mark) || text.trim() !== mark) return { ...line, kind: "code" };
      fence = undefined;
      return { ...line, kind: "fence" };
    }
    if (mark) {
      fence = { mark, tag: tag.toLowerCase() };
      return { number, text, kind: "fence", tag: fence.tag };
    }
    const visible = withoutComments(text, inComment);
    inComment = visible.inComment;
    return { number, text: visible.text, kind: "prose" };
  });
}

function withoutComments(line: string, startsInComment: boolean): { text: string; inComment: boolean } {
  let text = "";
  let inComment = startsInComment;
  let inCodeSpan = false;
  for (const piece of line.split(/(<!--|-->|`+)/)) {
    if (inComment) inComment = piece !== "-->";
    else if (piece === "<!--" && !inCodeSpan) inComment = true;
    else {
      if (piece.startsWith("`")) inCodeSpan = !inCodeSpan;
      text += piece;
    }
  }
  return { text, inComment };
}
