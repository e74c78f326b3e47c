/** What a terminal has and the scheduler will not: variables, programs, a proxy, trust in a private CA. */

import type { Channel, Check, FullConfig } from "../config/model.ts";
import { parseConfig } from "../config/parse.ts";
import type { UnderScheduler } from "../engine/run/test-alert.ts";
import { programsIn } from "../schema/content.ts";
import { distinct, readCommonFiles, withSystemStore } from "../system/certificates.ts";
import { findProgram } from "../system/command.ts";
import { TRUST_VARIABLES } from "../system/trust.ts";
import { environmentOf } from "./judge-schedule.ts";
import { findLoop, LOOP } from "./running-loop.ts";
import { findScheduleEntries } from "./schedule-entries.ts";
import { userCron } from "./schedulers/cron.ts";
import type { Starter } from "./schedulers/scheduler.ts";

export async function findUnderScheduler(here: FullConfig, dir: string): Promise<UnderScheduler> {
  const [entry] = (await findScheduleEntries(dir)).here;
  const scheduler = entry?.scheduler ?? ((await findLoop(dir)) ? LOOP : userCron);
  const seen = parseConfig(here.path, here.sources, await environmentOf(scheduler, entry?.env));
  const advice = envFileAdvice(seen, scheduler);
  const isInstalled = entry !== undefined;

  function lack(channel: Channel): string | undefined {
    if (channel.unusable) return undefined;
    const { unusable } = seen.channels[here.channels.indexOf(channel)] ?? {};
    if (unusable) return `${unusable}. ${advice}`;
    const programs = programsNeeded(channel).map(({ name }) => name);
    const isFound = (name: string, { env, workspace }: FullConfig) => findProgram(name, { env, cwd: workspace });
    const lost = programs.find((name) => isFound(name, here) && !isFound(name, seen));
    if (lost) return `${lost} is not on the PATH of ${scheduler.kind}. Write ${isFound(lost, here)}`;
    if (isInstalled && programs.length > 0) return `it needs a variable of this terminal. ${advice}`;
    return speaksHttp(channel) ? compareProxy(here, seen, scheduler) : undefined;
  }
  return { config: seen, isInstalled, lack, lackOfTrust: compareTrust(here, seen, scheduler) };
}

function speaksHttp({ type, keys }: Channel): boolean {
  return "ca_file" in type.keys && /^https?:/i.test(`${keys.url ?? "https:"}`);
}

export function envFileAdvice({ envFile = "an env_file" }: FullConfig, { kind }: Starter): string {
  return `${kind} reads no profile, so put it in ${envFile}`;
}

export function compareProxy(here: FullConfig, seen: FullConfig, scheduler: Starter): string | undefined {
  const [own, scheduled] = [here, seen].map(({ env }) =>
    Object.keys(env).find((name) => /^(https?|all)_proxy$/i.test(name) && env[name]),
  );
  return own && !scheduled ? `this terminal has a proxy in ${own}. ${envFileAdvice(seen, scheduler)}` : undefined;
}

export function compareTrust(
  { trust: here }: FullConfig,
  { trust: scheduled }: FullConfig,
  { kind }: Starter,
): string | undefined {
  const others = TRUST_VARIABLES.filter((name) => here[name] !== scheduled[name]);
  const name = others.findLast((name) => {
    const known = distinct(readCommonFiles(withSystemStore(scheduled)).certificates);
    const { certificates } = readCommonFiles({ [name]: here[name] });
    return distinct([...known, ...certificates]).length > known.length;
  });
  if (!name) return undefined;
  const mend = scheduled.ca_file
    ? `Add its certificates to ${scheduled.ca_file}`
    : `Put ca_file = "${here[name]}" in [settings]`;
  return `this terminal trusts ${here[name]} through ${name}, which ${kind} will not have. ${mend}`;
}

/** Each with the key that asks for it. An unusable entry may lack some of its keys, so its type is not asked. */
export function programsNeeded({ type, keys, unusable }: Check | Channel): { name: string; key: string }[] {
  const own = unusable ? [] : (type.programs?.(keys) ?? []);
  return [...own.map((name) => ({ name, key: "type" })), ...programsIn(type.keys, keys)];
}
