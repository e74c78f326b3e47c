import { hostname } from "node:os";
import { dirname } from "node:path";
import type { Keys, Values } from "../schema/fields.ts";
import type { Env } from "../system/command.ts";
import { resolvePath } from "../system/files.ts";
import { commonTrust } from "../system/trust.ts";
import { MINUTE } from "../time/duration.ts";
import type { Entry } from "./document.ts";
import { SETTINGS_KEYS } from "./keys.ts";
import type { Settings } from "./model.ts";
import { type Reader, readTable } from "./reader.ts";
import { secretsOfVariable } from "./secrets.ts";
import { readEnvFile } from "./variables.ts";

/** Also puts `env_file` into the reader's environment, for all that is read after. */
export function readSettings(reader: Reader, entry: Entry, configPath: string, given?: Env): Settings {
  // `status_page` is read with the pages.
  const { workspace: workspaceKey, env_file: envFileKey, deadman_url, status_page: _, ...otherKeys } = SETTINGS_KEYS;
  const read = <K extends Keys>(keys: K): Partial<Values<K>> => readTable(reader, entry, keys, SETTINGS_KEYS).values;
  const first = read({ workspace: workspaceKey, env_file: envFileKey });
  const workspace = resolvePath(first.workspace ?? ".", dirname(configPath));
  const inWorkspace = (path: string | undefined): string | undefined => path && resolvePath(path, workspace);

  const envFile = inWorkspace(first.env_file);
  const { variables = given ?? {}, problems = [] } = envFile && !given ? readEnvFile(envFile, reader.env) : {};
  reader.problems.unshift(...problems);
  // The file wins, so that a terminal sees what cron sees.
  reader.env = { ...reader.env, ...variables };
  reader.secrets.push(() =>
    Object.entries(reader.env).flatMap(([name, value = ""]) =>
      secretsOfVariable(name, value, Object.hasOwn(variables, name)),
    ),
  );

  const values = read(otherKeys);
  const deadmanUrl = read({ deadman_url }).deadman_url;
  const cooldown = values.default_cooldown_minutes && values.default_cooldown_minutes * MINUTE;
  return {
    zone: values.timezone,
    tick: values.tick,
    quietHours: values.quiet_hours ?? [],
    quietSummary: values.quiet_summary,
    recoveryNotices: values.recovery_notices !== false,
    policy: { cooldown, failAfter: 1, recoverAfter: 1, dependsOn: [], urgent: false, maintenance: [] },
    conversationToken: values.conversation_token,
    deadmanUrl,
    isDeadmanUnusable: entry.table.deadman_url !== undefined && deadmanUrl === undefined,
    reportsToHub: entry.table.report_to !== undefined,
    reportTo: values.report_to,
    reportGroup: values.report_group,
    concurrency: values.concurrency ?? 64,
    host: values.host ?? hostname(),
    labels: values.labels ?? {},
    metricsFile: inWorkspace(values.metrics_file),
    statusPageDetails: values.status_page_details === true,
    workspace,
    workspaceIsSet: first.workspace !== undefined,
    envFile,
    isEnvFileFaulty: problems.length > 0 || (entry.table.env_file !== undefined && envFile === undefined),
    envFileNames: Object.keys(variables),
    env: reader.env,
    trust: commonTrust(values.ca_file, reader.env, workspace),
    problems: reader.problems,
  };
}
