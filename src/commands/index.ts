import { beat } from "./beat.ts";
import { check } from "./check.ts";
import type { Command } from "./command.ts";
import { completion } from "./completion.ts";
import { create } from "./create.ts";
import { remove } from "./delete.ts";
import { doctor } from "./doctor.ts";
import { exec } from "./exec.ts";
import { explain } from "./explain.ts";
import { get } from "./get.ts";
import { init } from "./init.ts";
import { install } from "./install.ts";
import { list } from "./list.ts";
import { mcp } from "./mcp.ts";
import { mute, unmute } from "./mute.ts";
import { notifications } from "./notifications.ts";
import { rpc } from "./rpc.ts";
import { run } from "./run.ts";
import { runs } from "./runs.ts";
import { schema } from "./schema.ts";
import { status } from "./status.ts";
import { testAlert } from "./test-alert.ts";
import { toggle } from "./toggle.ts";
import { uninstall } from "./uninstall.ts";
import { update } from "./update.ts";
import { validate } from "./validate.ts";
import { wake } from "./wake.ts";

/** In the order of the help. */
export const COMMANDS: readonly Command[] = [
  run,
  status,
  check,
  exec,
  beat,
  init,
  validate,
  install,
  uninstall,
  testAlert,
  doctor,
  completion(() => COMMANDS),
  explain,
  notifications,
  mute,
  unmute,
  list,
  get,
  create,
  update,
  remove,
  toggle,
  wake,
  runs,
  rpc,
  mcp,
  schema,
];
