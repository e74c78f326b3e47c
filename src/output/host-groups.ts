import type { Notice } from "../core/model/notice.ts";
import { groupBy } from "../text/group.ts";

/** A notice, or one that stands for the same notice from several hosts. */
export type Line = Notice & { hosts?: string[] };

/** The latest to begin speaks for all, so that no duration overstates. */
export function groupHosts(notices: Notice[]): Line[] {
  const keyOf = ({ name, kind, status, unwatched, note }: Notice, index: number): string =>
    /\/./.test(name) && kind !== "acknowledged"
      ? JSON.stringify([ownName(name), kind, status, unwatched, note])
      : `${index}`;
  const keys = new Map(notices.map((notice, index) => [notice, keyOf(notice, index)]));
  return [...groupBy(notices, (notice) => keys.get(notice) ?? "").values()].flatMap((alike): Line[] => {
    if (alike.length === 1) return alike;
    const length = ({ since, until = Number.MAX_SAFE_INTEGER }: Notice): number => until - since;
    const shortest = alike.reduce((one, other) => (length(other) < length(one) ? other : one));
    const isSaidByAll = alike.every(({ message }) => message === shortest.message);
    return [
      {
        ...shortest,
        name: ownName(shortest.name),
        hosts: alike.map(({ name }) => hostOf(name)).sort(),
        message: isSaidByAll ? shortest.message : `on ${hostOf(shortest.name)}, ${shortest.message}`,
        holding: alike.flatMap(({ holding = [] }) => holding),
        heldNotes: alike.flatMap(({ heldNotes = [] }) => heldNotes),
      },
    ];
  });
}

const ownName = (name: string): string => name.slice(name.indexOf("/") + 1);
const hostOf = (name: string): string => name.slice(0, name.indexOf("/"));
