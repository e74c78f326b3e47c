import { parseCommand } from "../core/model/reply.ts";
import { type Field, list, optional, parsed, text } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";

export const DEFAULT_BUTTONS = ["ack", "mute 1h", "recheck"];

export function buttonsKey(description: string): Field<string[] | undefined> {
  const button = parsed(text(description), (words) => {
    if (parseCommand(words)) return words.trim();
    throw new InputError('must hold only "ack", "recheck", "fix", or "ack" or "mute" with a duration, as in "mute 1h"');
  });
  return optional(list(button));
}
