import { folderFor } from "../config/folder.ts";
import type { Paths } from "../config/load.ts";
import { quoteWord } from "../text/shell.ts";

/** A command to suggest, with the flags that make it mean the same config and folder. */
export function commandFor(name: string, { config, dir }: Paths): string {
  const flags = [...(config ? ["--config", config] : []), ...(dir === folderFor({ config }) ? [] : ["--dir", dir])];
  return ["heartbeat", name, ...flags.map(quoteWord)].join(" ");
}
