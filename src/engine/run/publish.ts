/** `metrics_file` and the status pages, which each run writes last. */
import { writeReport } from "../../store/replace.ts";
import { now } from "../../system/clock.ts";
import { tryWrite } from "../store-access/session.ts";
import type { StoreSnapshot } from "../store-access/snapshot.ts";

/** A web server and node_exporter run as other users. */
const READABLE_BY_ALL = 0o644;

export async function publish(snapshot: StoreSnapshot, failedWrites: Set<string>): Promise<void> {
  const { metricsFile, pages, labels } = snapshot.config;
  if (metricsFile === undefined && pages.length === 0) return;
  const [{ readOverview }, { renderMetrics }, { buildPage, readRecentHistory }] = await Promise.all([
    import("../report/status.ts"),
    import("../../output/prometheus.ts"),
    import("../report/status-page.ts"),
  ]);
  const present = { ...snapshot, now: Math.max(snapshot.now, now()) };
  tryWrite(failedWrites, "the status", () => {
    const overview = readOverview(present);
    const write = (key: string, path: string | undefined, render: () => string): void => {
      if (path !== undefined)
        tryWrite(failedWrites, `${key} ${path}`, () => writeReport(path, render(), READABLE_BY_ALL));
    };
    write("metrics_file", metricsFile, () => renderMetrics(overview, labels));
    if (pages.length === 0) return;
    const history = readRecentHistory(present);
    for (const page of pages)
      write(page.entry.writtenAs?.file ?? "the page", page.file, () => buildPage(present, overview, history, page));
  });
}
