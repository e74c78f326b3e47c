import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./home.ts";

/** A folder that stands for "/", with these files in it. */
export function rootWith(files) {
  const root = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

/** A line of /proc/self/mountinfo. */
export const mountLine = (path, device = "0:50", source = "lxcfs") =>
  `30 1 ${device} / ${path} rw - any ${source} rw\n`;
