/** Which entries a block stands for: one for each item of `for_each`, and only on its `hosts`. */

import { globMatcher } from "../system/globs.ts";
import { mapStrings, type Table, toJson } from "../text/json.ts";
import { quoteWord } from "../text/shell.ts";
import { readSyntax } from "../text/shell-syntax.ts";
import { URL_PASSWORD } from "../text/url.ts";
import type { Entry } from "./document.ts";
import { CHECK_KEYS, HOSTS_KEY } from "./keys.ts";
import { addError, type Reader, readKeys } from "./reader.ts";

/** `${item}` is a variable, or the shell's. */
const PLACEHOLDER = /(?<!\$)\{item\}/g;
const KEYS_WITH_NAMES = ["name", "id", "depends_on"];
const KEYS_WITH_COMMANDS = ["command", "on_fail"];
const FOR_EACH = { for_each: CHECK_KEYS.for_each };

/** How many checks a block makes, which must be known before any is made. */
export function countChecks({ table }: Entry): number {
  return Array.isArray(table.for_each) ? table.for_each.length : 1;
}

/** Each entry keeps the block's place. None has the list, so that a new item changes nothing for the others. */
export function expandForEach(reader: Reader, block: Entry): Entry[] {
  if (block.table.for_each === undefined) {
    // In any other key it gets only a warning, since a script or a prompt may mean it as it stands.
    if (typeof block.table.name === "string" && hasPlaceholder(block.table.name))
      addError(reader, block, "name", '"name" has {item} in it, but "for_each" is missing');
    return [block];
  }
  const { for_each: written, ...template } = block.table;
  const { whole, unusable } = readKeys(reader, block, FOR_EACH);
  const fixed = ["name", "id"].find((key) => typeof template[key] === "string" && !hasPlaceholder(template[key]));
  if (fixed)
    addError(reader, block, fixed, `with "for_each", "${fixed}" must have {item} in it, to tell the checks apart`);
  if (fixed || !(whole || unusable)) return [];

  // A variable in an item is filled in later, so that one that is not set fails that item's check alone.
  return [written].flat().map((each) => {
    const item = `${each}`;
    const table = mapStrings(template, (text, key) =>
      KEYS_WITH_COMMANDS.includes(key)
        ? fillCommand(text, item)
        : text.replace(PLACEHOLDER, () => (KEYS_WITH_NAMES.includes(key) ? asName(item) : item)),
    );
    const label =
      typeof table.name === "string" ? `${block.label.replace(/ .*/s, "")} ${JSON.stringify(table.name)}` : block.label;
    return { ...block, table, label, item };
  });
}

export function keysWithPlaceholder(table: Table): string[] {
  return Object.keys(table).filter((key) => hasPlaceholder(toJson(table[key] ?? "")));
}

function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) !== -1;
}

/** The item is one word, whatever quotes stand around its place. Its `${NAME}` and a leading `~/` are still the shell's. */
function fillCommand(command: string, item: string): string {
  const { quotingAt } = readSyntax(command);
  const word = item
    .split(/(\$\{\w+\})/)
    .map((part, index) => (index % 2 ? `"${part}"` : part && quoteWord(part)))
    .join("");
  return command.replace(PLACEHOLDER, (_, offset: number) => {
    const quoting = quotingAt(offset);
    if (quoting === "text" || word === item) return item;
    if (quoting === "none") return word.replace(/^'~\//, "~/'");
    return quoting === "single" ? `'${word}'` : `"${word}"`;
  });
}

/** Paths and URLs are the usual items, but a name can hold no slash, and must hold no secret. */
function asName(item: string): string {
  const plain = item
    .replace(URL_PASSWORD, "://")
    .replace(/^\w+:\/\/(?:[^/]*@)?([^?#]*).*/s, "$1")
    .replace(/\$\{(\w+)\}/g, "$1");
  return plain.split(/[/\\]/).filter(Boolean).join("-") || "root";
}

/** "web1" also means web1.example.org. The names of the other entries count as unread. */
export function forHost(reader: Reader, entries: Entry[], host: string): Entry[] {
  const names = [host, host.replace(/\..*/, "")].map((name) => name.toLowerCase());
  return entries.filter((entry) => {
    const { table } = entry;
    if (table.hosts === undefined) return true;
    const { hosts } = readKeys(reader, entry, HOSTS_KEY).values;
    if (hosts?.length === 0) addError(reader, entry, "hosts", '"hosts" must name at least one host');
    const isHere = hosts?.some((pattern) => names.some((name) => globMatcher(pattern.toLowerCase())(name))) ?? true;
    if (!isHere) reader.unread.add(table.name ?? table.type).add(table.id);
    return isHere;
  });
}
