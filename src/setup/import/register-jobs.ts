/** Gives each imported job a record, so that one which never starts becomes late. */
import { userInfo } from "node:os";
import { withExpectation } from "../../core/services/job-events.ts";
import { takeLock } from "../../store/lock.ts";
import { readRecord, writeRecord } from "../../store/records.ts";
import { userId } from "../../system/accounts.ts";
import { describeFileError } from "../../system/files.ts";
import { SECOND } from "../../time/duration.ts";
import type { WrappedJob } from "./wrap-crontab.ts";

/** Returns warnings. The crontab has been changed by now, so nothing here is an error. */
export function registerJobs(dir: string, jobs: WrappedJob[]): string[] {
  let unlock: (() => void) | undefined;
  try {
    unlock = takeLock(dir, 10 * SECOND);
    for (const { name, user, expectation, isElsewhere } of jobs) {
      // Nothing says when the next boot is due.
      if (isElsewhere || expectation.schedule === "@reboot" || readRecord(dir, name).record) continue;
      const uid = user === undefined || user === userInfo().username ? undefined : userId(user);
      writeRecord(dir, name, { ...withExpectation(undefined, expectation), uid });
    }
    return [];
  } catch (error) {
    return [`the jobs are watched only once they have run: cannot write in ${dir}: ${describeFileError(error)}`];
  } finally {
    unlock?.();
  }
}
