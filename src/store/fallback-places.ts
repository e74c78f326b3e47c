import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fingerprint } from "../text/text.ts";

/** Where a folder's fallback may be. The disk that is full may well hold /tmp too, so there are several places. */
export function fallbackPlaces(dir: string): string[] {
  const bases = new Set([process.env.XDG_RUNTIME_DIR || [], tmpdir(), "/dev/shm"].flat());
  return [...bases].map((base) => placeUnder(base, fingerprint(dir)));
}

export function placeUnder(base: string, name: string): string {
  return join(base, `heartbeat-${process.geteuid?.()}`, name);
}

/** Makes the folder that holds it, and throws unless that is ours alone. */
export function ensurePrivatePlace(place: string): string {
  if (existsSync(dirname(dirname(place)))) mkdirSync(dirname(place), { recursive: true, mode: 0o700 });
  if (!isPrivatePlace(place)) throw new Error(`${dirname(place)} is not private to this user`);
  return place;
}

/** Anyone can make a folder of our name in /tmp, and could then silence us. */
export function isPrivatePlace(place: string): boolean {
  const stats = lstatSync(dirname(place));
  return stats.isDirectory() && stats.uid === process.geteuid?.() && (stats.mode & 0o077) === 0;
}
