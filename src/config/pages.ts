/** `[[pages]]`. */

import * as v from "valibot";
import { type PageConfig, type PageGroup, SELF } from "../core/model/config.ts";
import { holding } from "../schema/content.ts";
import { flag, oneOrMore, optional, parsed, tableOf, text } from "../schema/fields.ts";
import { resolvePath } from "../system/files.ts";
import { globMatcher } from "../system/globs.ts";
import { InputError } from "../text/errors.ts";
import { isGlob } from "../text/patterns.ts";
import { type Entry, whereIs } from "./document.ts";
import type { Page, Settings } from "./model.ts";
import { addError, type Reader, readTable } from "./reader.ts";
import { asWritten } from "./spellings.ts";
import { title } from "./values.ts";

const groups = tableOf(
  oneOrMore(text("The name of a check or service, or a glob.")),
  "The services to show, under these headings and in this order. A page must have it.",
  '{ Shop = ["shop", "api"] }',
);

const NO_GROUPS =
  '"groups" is missing. List the services to publish, as in groups = { Shop = ["shop"] }, or groups = { All = ["*"] } for all';

export const PAGE_KEYS = {
  file: text("Where each run writes it."),
  title: title('Its heading. Default: "Status".'),
  announcement: optional(holding("prose", v.pipe(v.string("must be text in quotes"), v.description("Shown on top.")))),
  details: optional(flag("Put messages on it, not just names and states."), false),
  groups: optional(holding("prose", parsed(groups, toGroups))),
};

export function readPages(reader: Reader, entries: Entry[], settings: Settings): Page[] {
  const { metricsFile, workspace } = settings;
  const pages: Page[] = [];
  for (const entry of entries) {
    const { values, whole } = readTable(reader, entry, PAGE_KEYS);
    // Only `status_page` asks for a page of everything.
    if (entry.table.groups === undefined && entry.writtenAs?.file === undefined)
      addError(reader, entry, undefined, NO_GROUPS);
    if (!whole || values.file === undefined) continue;
    const file = resolvePath(values.file, workspace);
    const twin = pages.find((page) => page.file === file);
    const writer =
      file === metricsFile
        ? '"metrics_file"'
        : twin && `"${asWritten(twin.entry, "file")}" at ${whereIs(twin.entry, "file")}`;
    if (writer) addError(reader, entry, "file", `its file is also written by ${writer}`);
    const announcement = values.announcement?.trim() || undefined;
    pages.push({ ...values, file, announcement, details: values.details === true, entry });
  }
  return pages;
}

function toGroups(written: Record<string, string[]>): PageGroup[] {
  const all = Object.entries(written);
  if (all.length === 0) throw new InputError("must not be empty");
  // An object puts such keys first, wherever they were written.
  const number = all.length > 1 && all.find(([heading]) => /^(0|[1-9]\d*)$/.test(heading));
  if (number) throw new InputError(`must have more than a number as a heading, such as "Group ${number[0]}"`);
  return all.map(([heading, patterns]) => ({ heading, members: patterns.map(toMember) }));
}

function toMember(pattern: string): PageGroup["members"][number] {
  let isMatch: ((name: string) => boolean) | undefined;
  const matchesAsGlob = (name: string): boolean => {
    isMatch ??= globMatcher(pattern);
    return isMatch(name);
  };
  return { pattern, matches: (name) => name === pattern || (isGlob(pattern) && name !== SELF && matchesAsGlob(name)) };
}

export function unmatchedPatterns({ groups = [] }: PageConfig, names: string[]): string[] {
  const members = groups.flatMap((group) => group.members);
  return members.filter(({ matches }) => !names.some(matches)).map(({ pattern }) => pattern);
}
