import { type HostReport, REPORT_LIMITS } from "../core/model/host-report.ts";
import { withDeadline } from "../system/deadline.ts";
import { SECOND } from "../time/duration.ts";
import type { SendContext } from "./channel-type.ts";
import { post } from "./post.ts";

const TIME_FOR_A_TRY = 5 * SECOND;

/** Throws unless the hub accepts it. Of the answer, only that is used. */
export async function postReport(
  address: string,
  report: HostReport,
  context: Pick<SendContext, "env" | "trust" | "excerpt">,
): Promise<void> {
  const body = JSON.stringify(report);
  if (report.services.length > REPORT_LIMITS.services || Buffer.byteLength(body) > REPORT_LIMITS.bytes)
    throw new Error(
      `a report may have at most ${REPORT_LIMITS.services} services and ${REPORT_LIMITS.bytes / 1024} kB`,
    );
  const url = new URL(address);
  url.searchParams.set("report", report.host);
  const attempt = (): Promise<void> =>
    withDeadline(TIME_FOR_A_TRY, (signal) =>
      post({ url: url.href, body, accepted: ({ text }) => text === "OK" }, { ...context, signal }),
    );
  // One dropped connection must not wake anyone, and a report that arrives twice counts once.
  await attempt().catch(attempt);
}
