import type { ChalkInstance } from "chalk";
import { Chalk } from "chalk";
import { type Class, statusOfClass } from "../core/services/classify.ts";
import { usesColour } from "../system/terminal.ts";

export type Style = ChalkInstance;

const COLOURS = { ok: "green", degraded: "yellow", failed: "red" } as const;

/** chalk's own choice ignores `NO_COLOR`. */
export function terminalStyle(): Style {
  return usesColour() ? new Chalk({ level: 1 }) : plainStyle();
}

export function plainStyle(): Style {
  return new Chalk({ level: 0 });
}

/** Colours a text by a class or a status. */
export function paint(style: Style, found: Class, text: string = found): string {
  return style[COLOURS[statusOfClass(found)]](text);
}
