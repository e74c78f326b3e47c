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

const FENCE = /^\s*(`{3,}(?![^`]*`)|~{3,})\s*([^\s{]*)/;

export function readMarkdown(markdown: string): MarkdownLine[] {
  let fence: { mark: string; tag: string } | undefined;
  let inComment = false;
  const lines = markdown.split("\n");
  const lastCommentEnd = lines.findLastIndex((line) => line.includes("-->"));

  return lines.map((text, index): MarkdownLine => {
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
    if (!inComment && !text.includes("<!--")) return { number, text, kind: "prose" };
    const visible = withoutComments(inComment ? `<!-- ${text}` : text, index < lastCommentEnd);
    inComment = visible.inComment;
    return { number, text: visible.text, kind: "prose" };
  });
}

const CODE_SPAN_OR_COMMENT = /(?<!`)(`+)[^`]+\1|<!(?=--).*?(-->|$)/gs;

/** A comment that is never closed stays as text. Hiding the rest of the file would end its checks without a word. */
function withoutComments(line: string, mayEndLater: boolean): { text: string; inComment: boolean } {
  let inComment = false;
  const text = line.replace(CODE_SPAN_OR_COMMENT, (found, codeMark?: string, end?: string) => {
    inComment = end === "" && mayEndLater;
    return codeMark || !(end || inComment) ? found : "";
  });
  return { text, inComment };
}
