/** The jobs of a simulation. One with a schedule reports at its times, and any other before every run. */
import type { Config } from "../../core/model/config.ts";
import type { Result } from "../../core/model/result.ts";
import { withExpectation, withReport } from "../../core/services/job-events.ts";
import type { Store } from "../../store/store.ts";
import { nextScheduled } from "../../time/cron.ts";

/** Returns the function that makes the reports that are due by a time. Every job has just succeeded at `from`. */
export function virtualJobs(
  store: Store,
  { jobs }: Config,
  from: number,
  resultOf: (name: string, at: number) => Result,
): (now: number) => void {
  function report(name: string, at: number, { status, message: detail }: Result): void {
    const record = withExpectation(store.readRecord(name).record, {});
    store.writeRecord(name, withReport(record, { status, detail }, [], at));
  }

  const timetable = [...jobs.values()].map(({ name, schedule, timezone }) => {
    report(name, from - 1, { status: "ok", message: "" });
    return {
      name,
      schedule,
      timezone,
      next: schedule === undefined ? from : nextScheduled(schedule, from - 1, timezone),
    };
  });
  return (now) => {
    for (const job of timetable) {
      if (job.schedule === undefined) report(job.name, now, resultOf(job.name, now));
      for (
        ;
        job.schedule !== undefined && job.next <= now;
        job.next = nextScheduled(job.schedule, job.next, job.timezone)
      )
        report(job.name, job.next, resultOf(job.name, job.next));
    }
  };
}
