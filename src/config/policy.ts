import type { Policy } from "../core/model/config.ts";
import type { Values } from "../schema/fields.ts";
import { variablesOf } from "../text/shell.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import type { POLICY_KEYS } from "./keys.ts";
import type { Settings } from "./model.ts";

const DEFAULT_LIMIT = { count: 3, span: HOUR };

/** `dependsOn` holds names until the references are resolved. */
export function toPolicy(values: Partial<Values<typeof POLICY_KEYS>>, settings: Settings): Policy {
  const { policy: base } = settings;
  const { on_fail, on_fail_limit: limit = DEFAULT_LIMIT, on_fail_timeout: timeout = 2 * MINUTE } = values;
  return {
    cooldown: values.cooldown_minutes === undefined ? base.cooldown : values.cooldown_minutes * MINUTE,
    failAfter: values.fail_after?.bad ?? base.failAfter,
    failAmong: values.fail_after ? values.fail_after.among : base.failAmong,
    recoverAfter: values.recover_after ?? base.recoverAfter,
    dependsOn: values.depends_on ?? base.dependsOn,
    channels: values.channels ?? base.channels,
    urgent: values.urgent ?? base.urgent,
    maintenance: values.maintenance ?? base.maintenance,
    action:
      on_fail === undefined
        ? undefined
        : { command: on_fail, limit, timeout, pause: values.on_fail_wait, unusable: findLack(on_fail, settings) },
    note: values.note,
  };
}

const SET_FOR_ACTION = /^HEARTBEAT_(NAME|MESSAGE|ATTEMPT)$/;

/** A shell takes a missing variable for an empty one. A script may use any that `env_file` should have given. */
function findLack(command: string, { env, isEnvFileFaulty }: Settings): string | undefined {
  const unset = variablesOf(command).find((name) => env[name] === undefined && !SET_FOR_ACTION.test(name));
  if (unset) return `it uses the variable ${unset}, which is not set`;
  return isEnvFileFaulty ? "env_file could not be read in full" : undefined;
}
