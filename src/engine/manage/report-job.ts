/** Where `exec` and `beat` send a job's events: to its record, to the inbox of another user's folder, or to a URL. */

import { existsSync } from "node:fs";
import { loadConfig, type Paths } from "../../config/load.ts";
import type { FullConfig } from "../../config/model.ts";
import { namedConfig } from "../../config/sources.ts";
import { type Expectation, nameFault, SELF } from "../../core/model/config.ts";
import type { JobEvent } from "../../core/model/job-event.ts";
import { mendName } from "../../core/model/job-name.ts";
import { hasNoPid } from "../../core/model/record.ts";
import { ensureFolder, privatePath } from "../../store/folder.ts";
import { addToInbox, needsInbox } from "../../store/inbox.ts";
import { installedAt } from "../../store/installed.ts";
import { lockJob, takeLock } from "../../store/lock.ts";
import { readRecord } from "../../store/records.ts";
import { now } from "../../system/clock.ts";
import { describeFileError } from "../../system/files.ts";
import { errorCode } from "../../text/errors.ts";
import type { ConfigError } from "../../text/faults.ts";
import { SECOND } from "../../time/duration.ts";
import { chooseName, cleanEvent, recordEvent, withMistakes } from "../store-access/record-event.ts";

/** An event, without what its reporter adds. */
export type JobEventBody<E = JobEvent> = E extends JobEvent ? Omit<E, "name" | "at" | "expectation"> : never;

export interface Reporter {
  config: FullConfig;
  /** What is wrong with the way it was called. Its runs say so too. */
  mistakes: string[];
  /** What is wrong with the config or the folder. None of it keeps a job from reporting. */
  warnings: (string | ConfigError)[];
  /** Except with `--report-to`, the event is stored by the time that this returns. */
  report(body: JobEventBody): Promise<void>;
  /**
   * Takes the lock of `--no-overlap`. Returns `undefined` if a copy is running, or else a function that hands the lock
   * to the job's process.
   */
  lock(): ((pid: number) => void) | undefined;
}

interface JobFlags extends Expectation {
  reportTo?: string;
}

type Route = Pick<Reporter, "lock"> & { send(event: JobEvent): void | Promise<void> };

export function openReporter(paths: Paths, wanted: string, flags: JobFlags, badFlags: string[] = []): Reporter {
  const { reportTo, ...expectation } = flags;
  const { loadStatus, config, error } = loadConfig(paths);
  const fault = nameFault(wanted);
  let name = fault ? mendName(wanted) : wanted;
  const mistakes = [...badFlags];
  const warnings: Reporter["warnings"] = [];
  if (fault) mistakes.push(`the name ${JSON.stringify(wanted)} ${fault}, so the job is recorded as "${name}"`);

  let route: Route;
  if (reportTo !== undefined) route = toUrl(reportTo, name, config, mistakes);
  else if (needsInbox(paths.dir)) route = toInbox(paths.dir, name, config, mistakes);
  else {
    const chosen = chooseName({ dir: paths.dir, config }, name);
    name = chosen.name;
    if (chosen.mistake) mistakes.push(chosen.mistake);
    if (error && (loadStatus !== "missing" || namedConfig(paths.config))) warnings.push(error);
    route = toRecord(paths.dir, name, config, mistakes, warnings);
  }
  const report = async (body: JobEventBody): Promise<void> => route.send({ ...body, name, at: now(), expectation });
  return { config, mistakes, warnings, report, lock: route.lock };
}

function toUrl(url: string, name: string, config: FullConfig, mistakes: string[]): Route {
  const pinging = import("./ping-job.ts").then(({ pinger }) => pinger(url, config, mistakes));
  return { send: async (event) => (await pinging)(event), lock: () => lockJob(`${url}/${name}`, undefined) };
}

function toInbox(dir: string, name: string, config: FullConfig, mistakes: string[]): Route {
  return {
    send: (event) => addToInbox(dir, withMistakes(cleanEvent(config, event), mistakes)),
    lock: () => lockJob(`${dir}/${name}`, undefined),
  };
}

function toRecord(
  dir: string,
  name: string,
  config: FullConfig,
  mistakes: string[],
  warnings: Reporter["warnings"],
): Route {
  return {
    send(event) {
      const unlock = lockIfQuick(dir);
      try {
        // Without the lock, the folder may be missing too, and only the attempt to make it says why.
        if (!unlock && !existsSync(privatePath(dir))) ensureFolder(dir);
        const isNew = recordEvent({ dir, config }, withMistakes(cleanEvent(config, event), mistakes));
        if (isNew && !readRecord(dir, SELF).record && installedAt(dir) === undefined)
          warnings.push(
            `"heartbeat run" has never used ${dir}, so nothing watches "${name}" yet: check --dir, or run "heartbeat install"`,
          );
      } catch (error) {
        const advice =
          errorCode(error) === "EACCES" && existsSync(dir)
            ? ". Another user's folder takes reports from its report_group"
            : "";
        throw new Error(`cannot write the record of "${name}" in ${dir}: ${describeFileError(error)}${advice}`);
      } finally {
        unlock?.();
      }
    },
    lock() {
      // A copy that was started without the flag holds no lock.
      const { record, dead = [] } = readRecord(dir, name);
      const isRunning = record?.running?.some((runner) => !hasNoPid(runner.owner) && !dead.includes(runner));
      return isRunning ? undefined : lockJob(name, dir);
    },
  };
}

/** The lock only keeps two copies of one job from losing each other's start. That is not worth holding a job up for. */
function lockIfQuick(dir: string): (() => void) | undefined {
  try {
    return takeLock(dir, 3 * SECOND);
  } catch {
    return undefined;
  }
}
