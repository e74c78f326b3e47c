import { beat } from "./beat.ts";
import { check } from "./check.ts";
import type { Command } from "./command.ts";
import { exec } from "./exec.ts";
import { explain } from "./explain.ts";
import { mute, unmute } from "./mute.ts";
import { notifications } from "./notifications.ts";
import { run } from "./run.ts";
import { status } from "./status.ts";
import { testAlert } from "./test-alert.ts";
import { validate } from "./validate.ts";

/** In the order of the help. */
export const COMMANDS: readonly Command[] = [
  run,
  status,
  check,
  exec,
  beat,
  validate,
  testAlert,
  explain,
  notifications,
  mute,
  unmute,
];
