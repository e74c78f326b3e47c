import type { Overview } from "../core/overview.ts";
import { renderPage } from "../output/page.ts";
import { readRuns } from "../store/logs.ts";
import type { View } from "./session.ts";
import { readHistory } from "./status.ts";

export function buildPage(view: View, overview: Overview, details: boolean): string {
  return renderPage({
    overview,
    details,
    history: readHistory(view),
    latestRuns: ({ id }, limit) => readRuns(view.dir, id, limit),
  });
}
