/** `heartbeat import monit|gatus|kuma`. */
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadConfig, type Paths } from "../../config/load.ts";
import { checksAndJobs } from "../../config/model.ts";
import { parseConfig } from "../../config/parse.ts";
import { dropInFolder } from "../../config/sources.ts";
import { readEnvFile } from "../../config/variables.ts";
import { SELF } from "../../core/model/config.ts";
import { makeFolder } from "../../system/files.ts";
import { InputError } from "../../text/errors.ts";
import { quoteWord } from "../../text/shell.ts";
import type { Draft } from "./draft.ts";
import { moveSecrets, render, settle } from "./render.ts";

const IMPORTERS = {
  monit: async () => (await import("./monit/monit.ts")).importMonit,
  gatus: async () => (await import("./gatus/gatus.ts")).importGatus,
  kuma: async () => (await import("./kuma/kuma.ts")).importKuma,
};

export type Tool = keyof typeof IMPORTERS;

interface Imported {
  draft: Draft;
  config: string;
  written: string[];
  showsSecrets?: boolean;
}

export async function importMonitor(paths: Paths, tool: Tool, file: string, write: boolean): Promise<Imported> {
  const { config: present, loadStatus, error } = loadConfig(paths);
  const target = join(dropInFolder(present.path), `${tool}.toml`);
  if (write && error && loadStatus !== "missing") throw error;
  if (write && existsSync(target))
    throw new InputError(`${target} exists, and is not overwritten. To import again, move it away`);

  const taken = write ? [...checksAndJobs(present), ...present.channels].map(({ name }) => name.toLowerCase()) : [];
  const draft: Draft = { blocks: [], left: [], names: new Set([SELF, ...taken]) };
  await (await IMPORTERS[tool]())(draft, file);
  if (draft.blocks.length + draft.left.length === 0) throw new InputError(`${file} has nothing to import from ${tool}`);
  settle(draft, present.env);
  if (!write || draft.blocks.length === 0) {
    const config = render(draft, tool);
    parseConfig(target, [{ path: target, text: config }], present.env);
    return { draft, config, written: [], showsSecrets: moveSecrets(structuredClone(draft), present.env).size > 0 };
  }

  const envFile = present.envFile ?? join(dirname(present.path), "secrets.env");
  const known = { ...present.env, ...readEnvFile(envFile).variables };
  const secrets = moveSecrets(draft, known);
  const needsEnvFile = secrets.size > 0 || /\$\{\w+\}/.test(render(draft, tool));
  const config = render(draft, tool, needsEnvFile && !present.envFile ? envFile : undefined);
  const variables = { ...known, ...Object.fromEntries(secrets) } as Record<string, string>;
  parseConfig(present.path, [...present.sources, { path: target, text: config }], process.env, {
    readVariables: () => ({ variables, problems: [] }),
  });

  // The config comes last, so that no run sees it without its secrets.
  makeFolder(dirname(target), 0o700);
  const lines = [...secrets].map(([name, value]) => `${name}=${quoteWord(value)}\n`).join("");
  if (needsEnvFile) appendFileSync(envFile, `\n# From ${tool}\n${lines}`, { mode: 0o600 });
  const fresh = { flag: "wx", mode: 0o600 };
  writeFileSync(target, config, fresh);
  if (loadStatus === "missing") writeFileSync(present.path, "# The checks are in heartbeat.d/.\n", fresh);
  return { draft, config, written: needsEnvFile ? [target, envFile] : [target] };
}
