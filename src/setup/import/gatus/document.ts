/** Gatus's YAML as tables that know their lines, and which of their keys were used. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { reading } from "../../../config/sources.ts";
import { describeError, InputError } from "../../../text/errors.ts";
import { LIMITS, overLimit } from "../../../text/limits.ts";
import { NOT_UTF8, UNREADABLE } from "../../../text/text.ts";
import { type Draft, leave, MAX_NESTING, type Origin, readSource } from "../draft.ts";

export interface Item {
  from: Origin;
  text?: string;
  list: Item[];
  keys: Map<string, Item>;
  used?: boolean;
}

const MAX_VALUES = 500_000;

export function get(item: Item | undefined, key: string): Item | undefined {
  const found = item?.keys.get(key);
  if (found) found.used = true;
  return found;
}

export function textAt(item: Item | undefined, key: string): string | undefined {
  return get(item, key)?.text;
}

/** Lists every key that nothing asked for. */
export function leaveUnused(draft: Draft, item: Item): void {
  for (const inner of item.list) leaveUnused(draft, inner);
  for (const [key, inner] of item.keys)
    if (inner.used) leaveUnused(draft, inner);
    else leave(draft, { ...inner.from, text: key }, "heartbeat has no such setting");
}

export function skip(item: Item): void {
  item.keys.clear();
  item.list = [];
}

/** A file, or all the YAML files under a folder as one. */
export function readGatus(path: string): Item {
  const files = reading(path, () =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: "utf8" })
          .filter((name) => /\.ya?ml$/.test(name) && !/(^|\/)\.\./.test(name))
          .map((name) => join(path, name))
          .sort()
      : [path],
  );
  let bytes = 0;
  const empty: Item = { from: { file: path, line: 1, text: "" }, list: [], keys: new Map() };
  return files.reduce((all, file) => {
    const text = readSource(file);
    bytes += text.length;
    if (bytes > LIMITS.config.bytes) throw new InputError(`${path} is ${overLimit(LIMITS.config)}`);
    return merge(all, parse(file, text));
  }, empty);
}

function merge(a: Item | undefined, b: Item): Item {
  if (!a) return b;
  for (const [key, inner] of b.keys) a.keys.set(key, merge(a.keys.get(key), inner));
  return { ...b, keys: a.keys, list: [...a.list, ...b.list] };
}

function parse(file: string, source: string): Item {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const tooDeep = new InputError(`${file} is nested over ${MAX_NESTING} deep`);
  if (new RegExp(`(?:[[{]\\s*|- +){${MAX_NESTING}}`).test(source.replace(/#.*/g, ""))) throw tooDeep;
  let document: Document;
  try {
    document = parseDocument(source, { lineCounter, prettyErrors: false });
  } catch (error) {
    throw new InputError(`${file} is not valid YAML: ${describeError(error)}`);
  }
  const [fault] = document.errors;
  if (fault) throw new InputError(`${file}:${lineAt(fault.pos[0])}: not valid YAML: ${fault.message}`);

  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  let count = 0;
  const convert = (node: unknown, depth: number, label = ""): Item => {
    if (depth > MAX_NESTING) throw tooDeep;
    if (++count > MAX_VALUES) throw new InputError(`${file} has over ${MAX_VALUES} values, with its anchors filled in`);
    if (isAlias(node)) {
      if (!targets.has(node)) targets.set(node, anchors.get(node.source));
      if (targets.get(node)) return convert(targets.get(node), depth + 1, label);
      throw new InputError(`${file}:${lineAt(node.range?.[0])}: there is no anchor "${node.source}"`);
    }
    const item: Item = { from: { file, line: 1, text: label }, list: [], keys: new Map() };
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return item;
    if (node.anchor && !targets.has(node)) anchors.set(node.anchor, node);
    targets.set(node, node);
    item.from.line = lineAt(node.range?.[0]);
    if (isSeq(node)) item.list = node.items.map((inner) => convert(inner, depth + 1));
    else if (isMap(node)) {
      for (const { key, value } of node.items) {
        const inner = convert(value, depth + 1, String(key));
        if (isScalar(key) && !isAlias(value)) inner.from.line = lineAt(key.range?.[0]);
        if (String(key) !== "<<") item.keys.set(String(key), inner);
        else
          for (const [name, merged] of [inner, ...inner.list].flatMap(({ keys }) => [...keys]))
            if (!item.keys.has(name)) item.keys.set(name, merged);
      }
    } else if (node.value !== null) {
      const written = typeof node.value === "boolean" ? String(node.value) : (node.source ?? String(node.value));
      if (written.includes(UNREADABLE)) throw new InputError(`${file}:${item.from.line} ${NOT_UTF8}`);
      // Gatus fills in $NAME too, and reads $$ as a dollar sign.
      item.text = written.replace(/\$\$(?!\{)|\$([A-Za-z_]\w*)/g, (_, name?: string) => (name ? `\${${name}}` : "$"));
      item.from.text = label ? `${label}: ${written}` : written;
    }
    return item;
  };
  return convert(document.contents, 0);
}
