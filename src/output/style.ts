import { Chalk, type ChalkInstance } from "chalk";
import type { Class } from "../core/classify.ts";
import { usesColour } from "../system/terminal.ts";

export type Style = ChalkInstance;

/** chalk's own choice ignores `NO_COLOR`. */
export function terminalStyle(): Style {
  return new Chalk({ level: usesColour() ? 1 : 0 });
}

/** Colours a text by a class or a status. */
export function paint(style: Style, standing: Class, text: string = standing): string {
  if (standing === "ok") return style.green(text);
  return standing === "degraded" || standing === "unknown_age" ? style.yellow(text) : style.red(text);
}
