/** The parts of a task file that lie under a heading such as "## Done". */

const DONE_HEADING =
  /^[^\p{L}]*(?:recently )?(?:done|completed|finished|closed|archived?|cancell?ed)(?: (?:tasks|items|today|(?:this|last) \w+))?[^\p{L}]*$/iu;
/** An underline, a rule or a line in bold also begins a section. */
const SECTION = /^(?:(?<hashes>#{1,6})\s|(?<rule>[-=]){3,}\s*$|\*\*[^*]+\*\*:?\s*$)/;
/** A line in bold is the weakest heading: any other line of plain text ends its section. */
const BOLD = 7;

interface Line {
  number: number;
  kind: string;
  indent: number;
  title: string;
}

/** Give it each line that is not blank, in order. It answers whether that line lies in such a section. */
export function doneSections(): (written: string, line: Line) => boolean {
  let doneLevel = 0;
  let above: Line | undefined;
  const isText = ({ kind, indent }: Line): boolean => kind === "plain" && indent === 0;
  return (written, line) => {
    const section = SECTION.exec(written)?.groups;
    if (doneLevel === BOLD && isText(line)) doneLevel = 0;
    if (section) {
      const { hashes, rule } = section;
      const underlined = rule && above?.number === line.number - 1 && isText(above) ? above : undefined;
      const level = hashes?.length ?? (rule ? (rule === "=" ? 1 : 2) : BOLD);
      if (!hashes || doneLevel === 0 || level <= doneLevel)
        doneLevel = DONE_HEADING.test((underlined ?? line).title) ? level : 0;
    }
    above = line;
    return doneLevel > 0;
  };
}
