import type { CheckType } from "./check-type.ts";
import { fileWatch } from "./file-watch.ts";
import { shellCommand } from "./shell-command.ts";
import { urlHealth } from "./url-health.ts";

export const CHECK_TYPES: readonly CheckType[] = [
  // One type a line.
  fileWatch,
  shellCommand,
  urlHealth,
];
