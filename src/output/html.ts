/** A template tag under which a text stays text: only what the tag itself has made is taken as markup. */
import { printable } from "../text/text.ts";

export interface Markup {
  readonly markup: string;
}

type Interpolated = Markup | string | number | false | undefined | Interpolated[];

const INERT = /^[\w ,.:%-]*$/;
/** A page uses some templates thousands of times. */
const unindented = new WeakMap<TemplateStringsArray, string[]>();

export function html(literals: TemplateStringsArray, ...parts: Interpolated[]): Markup {
  const plain = unindented.get(literals) ?? literals.map((literal) => literal.replace(/\n\s*/g, "\n"));
  unindented.set(literals, plain);
  return { markup: plain.reduce((markup, literal, index) => markup + literal + spell(parts[index]), "") };
}

function spell(part: Interpolated): string {
  if (part === undefined || part === false) return "";
  if (Array.isArray(part)) return part.map(spell).join("");
  if (typeof part === "object") return part.markup;
  if (INERT.test(`${part}`)) return `${part}`;
  return printable(`${part}`).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
