/** `report NAME --trend`. */
import { trendOf } from "../core/report/trend.ts";
import { findPastServices } from "../engine/report/log.ts";
import { findHistory } from "../engine/report/runs.ts";
import type { StoreSnapshot } from "../engine/store-access/snapshot.ts";
import { terminalStyle } from "../output/style.ts";
import { renderTrend, trendCsv, trendJson } from "../output/trend.ts";
import { readPoints } from "../store/runs.ts";
import { print, terminalWidth } from "../system/terminal.ts";
import { InputError } from "../text/errors.ts";
import { isGlob } from "../text/patterns.ts";
import type { Stretch } from "../time/window.ts";
import { printJson } from "./command.ts";

export function printTrends(
  snapshot: StoreSnapshot,
  names: string[],
  period: Stretch,
  format: string | undefined,
): void {
  const { dir, now, config, state } = snapshot;
  const trends = names
    .flatMap((wanted) =>
      isGlob(wanted)
        ? findPastServices(snapshot, [...state.services.values()], [wanted])
        : findHistory(snapshot, wanted),
    )
    .map(({ id, name }) => ({
      name,
      host: state.services.get(id)?.remote?.host,
      points: trendOf(readPoints(dir, id), period, now),
    }));
  const [only] = trends;
  if (!only) throw new InputError("--trend needs the name of a check or a job");
  const isData = format === "json" || format === "csv";
  if (isData && trends.length > 1) throw new InputError(`as ${format}, --trend takes one check or job at a time`);
  const keptOn = (name: string, host: string): string => `The trend of "${name}" is kept on ${host}.`;
  if (isData && only.host) throw new InputError(keptOn(only.name, only.host));
  const draw = ({ name, host, points }: typeof only): string =>
    host ? keptOn(name, host) : renderTrend(name, points, config.zone, terminalWidth(), terminalStyle());
  if (format === "json") printJson(trendJson(only.name, only.points));
  else print(format === "csv" ? trendCsv(only.points) : trends.map(draw).join("\n\n"));
}
