import { type Loaded, loadConfig, type Place } from "../config/load.ts";
import { namedConfig } from "../config/sources.ts";
import type { Row } from "../core/classify.ts";
import { InputError } from "../core/errors.ts";
import { findService } from "./lookup.ts";
import { openView, type View } from "./session.ts";
import { surveyAll } from "./survey.ts";

export interface Standing {
  view: View;
  rows: Row[];
  /** What is wrong with the config, which does not keep us from reading the records. */
  warning?: string;
}

export function readStatus(place: Place, names: string[] = []): Standing {
  const { view, warning } = openLenientView(place);
  const wanted = new Set(names.map((name) => findService(view, name).name));
  return { view, warning, rows: surveyAll(view).filter(({ name }) => wanted.size === 0 || wanted.has(name)) };
}

/** For reports, which need no config. One that was asked for by name must exist all the same. */
export function openLenientView(place: Place, loaded: Loaded = loadConfig(place)): Pick<Standing, "view" | "warning"> {
  const { standing, config, error } = loaded;
  if (standing === "missing" && namedConfig(place.config)) throw new InputError(error);
  return { view: openView(place, config), warning: standing === "missing" ? undefined : error };
}
