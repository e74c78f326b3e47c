/**
 * The history of each service is one file. A line added to a file costs a block of the disk, so new lines wait in a
 * buffer that all services share, and are filed when it is full. A crash may leave a line twice: readers take it once.
 */

import * as v from "valibot";
import type { Journal } from "../core/model/history.ts";
import { ResultRun, Run } from "../core/model/run.ts";
import { type Point, pointsOf } from "../core/report/trend.ts";
import { conforms } from "../schema/conforms.ts";
import { groupBy } from "../text/group.ts";
import { parseJson } from "../text/json.ts";
import { fingerprint } from "../text/text.ts";
import { removePrivate, statPrivate, writePrivate } from "./folder.ts";
import { append, asLines, read, readBytes } from "./log-file.ts";
import { earlierFile, upgradeRun } from "./migrations/runs.ts";
import { keepThinned, readThinned } from "./trends.ts";

const RUNS_KEPT = 1000;
/** A hundred checks fill it in about an hour. */
const BUFFER_BYTES = 1024 * 1024;
/** A service's file is trimmed each time that it grows by this much. */
const BYTES_BETWEEN_TRIMS = 192 * 1024;
/** So many runs of one service are worth waiting for the disk, before their first copy goes. */
const WORTH_A_SYNC = 100;
/** Few lines are longer. */
const USUAL_LINE_BYTES = 512;

const BUFFER = "runs.jsonl";
const ownFile = (id: string): string => `runs/${id}.jsonl`;

/** A run with the id of its service, which names a file. */
const BufferLine = v.tuple([v.pipe(v.string(), v.regex(/^[^/\0]+$/)), v.unknown()]);

export function appendRuns(dir: string, runs: Journal["runs"]): void {
  const lines = runs.map(({ id, run }) => [id, run]);
  append(dir, BUFFER, lines);
  if (runs.length > 0 && sizeOf(dir, BUFFER) >= BUFFER_BYTES) emptyBuffer(dir);
}

/** The newest, oldest first. */
export function readRuns(dir: string, id: string, limit: number): Run[] {
  return runsReader(dir)(id, limit);
}

export type RunsReader<T> = (id: string, limit: number) => T[];

/** One reader serves many services, and reads the buffer once. */
export const runsReader = (dir: string): RunsReader<Run> => readerOf(dir, Run);
export const resultsReader = (dir: string): RunsReader<ResultRun> => readerOf(dir, ResultRun);

function readerOf<S extends v.GenericSchema>(dir: string, Kind: S): RunsReader<v.InferInput<S>> {
  let buffer: Buffer | undefined;
  return (id, limit) => {
    buffer ??= readBytes(dir, BUFFER);
    return takeNewest(linesOf(dir, buffer, id, limit), Kind, limit);
  };
}

/** All the numbers that are known of a service, in no order. */
export function readPoints(dir: string, id: string): Point[] {
  return [...readThinned(dir, id), ...pointsOf(resultsReader(dir)(id, Infinity))];
}

function takeNewest<S extends v.GenericSchema>(lines: Iterable<string>, Kind: S, limit: number): v.InferInput<S>[] {
  const runs = new Map<string, v.InferInput<S>>();
  for (const line of limit > 0 ? lines : []) {
    const run = runs.has(line) ? undefined : upgradeRun(parseJson(line));
    if (conforms(Kind, run)) runs.set(line, run);
    if (runs.size >= limit) break;
  }
  return [...runs.values()].reverse();
}

/** Newest first. It reads no more than is asked for, and decodes no line of another service. */
function* linesOf(dir: string, buffer: Buffer, id: string, expected: number): Generator<string> {
  const opening = Buffer.from(`\n[${JSON.stringify(id)},`);
  for (let start = buffer.length; start > 0; ) {
    start = buffer.lastIndexOf(opening, start - 1);
    if (start < 0) break;
    const end = buffer.indexOf("\n", start + 1);
    yield buffer.toString("utf8", start + opening.length, (end < 0 ? buffer.length : end) - "]".length);
  }
  for (const file of [ownFile(id), earlierFile(id)]) yield* linesFromEnd(dir, file, expected);
}

/** Where it has to read further back, it starts again from the end. */
function* linesFromEnd(dir: string, file: string, expected: number): Generator<string> {
  for (let length = expected * USUAL_LINE_BYTES; ; length *= 4) {
    const bytes = readBytes(dir, file, -length);
    yield* bytes.toString().split("\n").filter(Boolean).reverse();
    if (bytes.length < length) return;
  }
}

/** The runs of a service whose file takes none stay where they are, and hold up no others. */
function emptyBuffer(dir: string): void {
  const byService = groupBy(read(dir, BUFFER, BufferLine), ([id]) => id);
  const failures: unknown[] = [];
  const left = [...byService].flatMap(([id, lines]) => {
    try {
      fileRuns(
        dir,
        id,
        lines.map(([, run]) => run),
      );
      return [];
    } catch (error) {
      failures.push(error);
      return lines.slice(-RUNS_KEPT);
    }
  });
  writePrivate(dir, BUFFER, asLines(left));
  if (failures.length > 0) throw failures[0];
}

function fileRuns(dir: string, id: string, runs: unknown[]): void {
  const file = ownFile(id);
  // Files that grow at one pace start from different points, so that no single run has to trim them all.
  const grown = (sizeOf(dir, file) + Number.parseInt(fingerprint(id).slice(-6), 36)) % BYTES_BETWEEN_TRIMS;
  append(dir, file, runs, { sync: runs.length >= WORTH_A_SYNC });
  if (grown + Buffer.byteLength(asLines(runs)) >= BYTES_BETWEEN_TRIMS) trim(dir, id);
}

function trim(dir: string, id: string): void {
  const lines = [...new Set(linesFromEnd(dir, ownFile(id), Infinity))].filter((line) => parseJson(line) !== undefined);
  if (lines.length <= RUNS_KEPT) return;
  const earlier = linesFromEnd(dir, earlierFile(id), Infinity);
  const leaving = takeNewest([...lines.slice(RUNS_KEPT), ...earlier], ResultRun, Infinity);
  const timeOf = (line = ""): number => takeNewest([line], Run, 1)[0]?.at ?? 0;
  keepThinned(dir, id, pointsOf(leaving), { oldest: timeOf(lines[RUNS_KEPT - 1]), newest: timeOf(lines[0]) });
  writePrivate(dir, ownFile(id), `\n${lines.slice(0, RUNS_KEPT).reverse().join("\n")}`, { sync: true });
  removePrivate(dir, earlierFile(id));
}

function sizeOf(dir: string, file: string): number {
  return statPrivate(dir, file)?.size ?? 0;
}
