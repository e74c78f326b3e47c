import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { FullConfig } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import { configCandidates } from "../config/sources.ts";
import { isMarkdown, tomlOf } from "../config/toml.ts";
import { describeFileError, makeFolder, readTextSync, resolvePath } from "../system/files.ts";
import { asOwnerOf } from "../system/owner.ts";
import { InputError } from "../text/errors.ts";
import { LIMITS } from "../text/limits.ts";
import { findHostChecks, type HostChecks } from "./host-checks.ts";
import { type Imported, readOpenClaw } from "./openclaw.ts";
import { type CheckIn, starterConfig } from "./starter.ts";

interface InitOptions {
  config?: string;
  from?: string;
  checklist?: string;
}

export interface Written {
  config: FullConfig;
  topic: string;
  checkIns: CheckIn[];
  host: HostChecks;
  imported?: Imported;
}

export async function writeFirstConfig(options: InitOptions): Promise<Written> {
  const [path] = configCandidates(options.config);
  refuseToReplace(path);
  const imported = options.from === undefined ? undefined : await readOpenClaw(resolvePath(options.from, "."));
  const checkIns = withChecklist(imported?.checkIns ?? [], options.checklist);
  const host = checkIns.length > 0 ? { found: [], leftOut: [] } : await findHostChecks();
  const { randomBytes } = await import("node:crypto");
  const topic = `heartbeat-${randomBytes(8).toString("hex")}`;

  const toml = starterConfig({
    checkIns,
    hostChecks: host.found,
    timezone: imported?.timezone,
    telegram: imported?.telegram,
    topic,
    replyTopic: `replies-${randomBytes(8).toString("hex")}`,
  });
  const text = isMarkdown(path) ? `\`\`\`toml\n${toml}\`\`\`\n` : toml;
  const config = parseConfig(path, [{ path, text }], process.env);
  try {
    asOwnerOf(dirname(path), () => {
      makeFolder(dirname(path), 0o700);
      writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    });
  } catch (error) {
    throw new Error(`cannot write ${path}: ${describeFileError(error)}`);
  }
  return { config, topic, checkIns, host, imported };
}

function refuseToReplace(path: string): void {
  if (existsSync(path)) throw new InputError(`${path} exists already. Edit it, or name a new file with --config`);
  const order = configCandidates(undefined);
  const hidden = order.includes(path) && order.slice(order.indexOf(path) + 1).find(isConfig);
  if (hidden)
    throw new InputError(`there is a config at ${hidden}, which a new one at ${path} would hide. Edit that one`);
}

/** A HEARTBEAT.md with no TOML in it is a checklist. One that cannot be read may be a config. */
function isConfig(path: string): boolean {
  try {
    const text = existsSync(path) ? readTextSync(path, LIMITS.config) : undefined;
    return text !== undefined && (!isMarkdown(path) || tomlOf({ path, text }).trim() !== "");
  } catch {
    return true;
  }
}

function withChecklist(checkIns: CheckIn[], given: string | undefined): CheckIn[] {
  if (given === undefined) return checkIns;
  if (checkIns.length > 1)
    throw new InputError(
      `--checklist names one file, but ${checkIns.length} agents have a heartbeat, each with its own`,
    );
  const checklist = resolvePath(given, ".");
  try {
    readTextSync(checklist, LIMITS.checklist);
  } catch (error) {
    throw new InputError(`cannot read the checklist ${checklist}: ${describeFileError(error)}`);
  }
  return [{ name: "check-in", keys: { every: "30m" }, ...checkIns[0], checklist }];
}
