import { hostname } from "node:os";
import { dirname } from "node:path";
import { resolvePath } from "../system/files.ts";
import { commonTrust } from "../system/trust.ts";
import { MINUTE } from "../time/duration.ts";
import type { Entry } from "./document.ts";
import { SETTINGS_KEYS } from "./keys.ts";
import type { Settings } from "./model.ts";
import { type Reader, readKeys, rejectUnknownKeys } from "./reader.ts";
import { secretsOfVariable } from "./secrets.ts";
import type { readEnvFile } from "./variables.ts";

/** Also puts `env_file` into the reader's environment, for all that is read after. */
export function readSettings(
  reader: Reader,
  entry: Entry,
  configPath: string,
  readVariables: typeof readEnvFile,
): Settings {
  // `status_page` is read with the pages.
  const { workspace: workspaceKey, env_file: envFileKey, deadman_url, status_page: _, ...otherKeys } = SETTINGS_KEYS;
  rejectUnknownKeys(reader, entry, SETTINGS_KEYS);
  const first = readKeys(reader, entry, { workspace: workspaceKey, env_file: envFileKey });
  const workspace = resolvePath(first.values.workspace ?? ".", dirname(configPath));
  const inWorkspace = (path: string | undefined): string | undefined => path && resolvePath(path, workspace);

  const envFile = inWorkspace(first.values.env_file);
  const { variables = {}, problems = [] } = envFile ? readVariables(envFile, reader.env) : {};
  // The file wins, so that a terminal sees what cron sees.
  reader.env = { ...reader.env, ...variables };
  reader.secrets.push(() =>
    Object.entries(reader.env).flatMap(([name, value = ""]) =>
      secretsOfVariable(name, value, Object.hasOwn(variables, name)),
    ),
  );

  const { values, unusable } = readKeys(reader, entry, otherKeys);
  const deadman = readKeys(reader, entry, { deadman_url });
  const cooldown = values.default_cooldown_minutes;
  return {
    zone: values.timezone,
    tick: values.tick,
    quietHours: values.quiet_hours ?? [],
    quietSummary: values.quiet_summary,
    recoveryNotices: values.recovery_notices !== false,
    policy: {
      cooldown: cooldown && cooldown * MINUTE,
      failAfter: 1,
      recoverAfter: 1,
      dependsOn: [],
      urgent: false,
      maintenance: [],
    },
    conversationToken: values.conversation_token,
    deadmanUrl: deadman.unusable ? undefined : deadman.values.deadman_url,
    isDeadmanUnusable: deadman.unusable !== undefined,
    reportsToHub: entry.table.report_to !== undefined,
    reportTo: values.report_to,
    reportGroup: values.report_group,
    concurrency: values.concurrency ?? 64,
    host: values.host ?? hostname(),
    labels: values.labels ?? {},
    metricsFile: inWorkspace(values.metrics_file),
    statusPageDetails: values.status_page_details === true,
    workspace,
    workspaceIsSet: first.values.workspace !== undefined,
    envFile,
    isEnvFileFaulty: problems.length > 0 || (entry.table.env_file !== undefined && envFile === undefined),
    envFileNames: Object.keys(variables),
    env: reader.env,
    trust: commonTrust(values.ca_file, reader.env, workspace),
    problems: [
      ...problems,
      ...[first.unusable, unusable, deadman.unusable].flatMap((fault) => (fault ? [`settings: ${fault}`] : [])),
    ],
  };
}
