import type { MessagePort, Worker } from "node:worker_threads";
import type { Matcher } from "../schema/condition.ts";
import { fullStopwatch, noteStall } from "./clock.ts";
import { CAN_INTERRUPT_PATTERNS } from "./runtime.ts";

const LIMIT = 1000;
/** Milliseconds. Matching that takes less is ordinary work, like any other that probes do side by side. */
const SHORTEST_STALL = 20;

export const matchWithinASecond: Matcher = (pattern, text) => firstMatches([pattern], [text])[0] === 0;

/** The lines that match one of `wanted`, if that is given, and none of `unwanted`. */
export function filterWithinASecond(lines: string[], wanted?: RegExp[], unwanted: RegExp[] = []): string[] {
  const filter = (texts: string[], patterns: RegExp[], keep: boolean): string[] => {
    const found = firstMatches(patterns, texts);
    return texts.filter((_, index) => (found[index] !== -1) === keep);
  };
  return filter(wanted ? filter(lines, wanted, true) : lines, unwanted, false);
}

/** For each text, the index of the first pattern that matches it, or -1. */
function firstMatches(patterns: RegExp[], texts: string[]): number[] {
  const elapsed = fullStopwatch();
  // One that repeats nothing is quick on any text, and needs no thread.
  const canRunAway = patterns.some(({ source }) => /[*+{]/.test(source)) && texts.length > 0;
  const found = (canRunAway && !CAN_INTERRUPT_PATTERNS ? matchInThread : matchHere)(patterns, texts, LIMIT);
  if (elapsed() >= SHORTEST_STALL) noteStall(elapsed());
  if (Array.isArray(found)) return found;
  throw new Error(`the pattern ${found} was stopped after 1 s; it backtracks too much on this text`);
}

/** No timer can interrupt a pattern that backtracks without end. The `vm` watchdog can. */
function matchHere(patterns: RegExp[], texts: string[], timeout: number): number[] | RegExp {
  const { runInNewContext }: typeof import("node:vm") = require("node:vm");
  let running = /(?:)/;
  const matches = (pattern: RegExp, text: string): boolean => {
    running = pattern;
    return pattern.test(text);
  };
  const work = (): number[] => texts.map((text) => patterns.findIndex((pattern) => matches(pattern, text)));
  try {
    return runInNewContext("work()", { work }, { timeout });
  } catch {
    return running;
  }
}

// Where the runtime cannot interrupt a pattern, it is matched in a thread of its own, which can be left behind.

/** Most runs match no pattern, and need not wait for this to load. */
const loadThreads = (): typeof import("node:worker_threads") => require("node:worker_threads");

/** The cells of the memory that both threads see. */
const [PHASE, PATTERN] = [0, 1];
const [ASKED, MATCHING, DONE] = [0, 1, 2];
const TIME_TO_START = 10_000;

/**
 * As text, since the executable loads no second file.
 *
 * Bun's engine gives up on some patterns, after as little as 1 ms, and calls that a miss. So a miss that took any time
 * is tried again with an alternative that always matches. If that misses too, the thread lets the limit pass.
 */
const THREAD = `
  const { port, cells } = require("node:worker_threads").workerData;
  const enter = (phase) => (Atomics.store(cells, ${PHASE}, phase), Atomics.notify(cells, ${PHASE}));
  function matches(pattern, text) {
    const start = performance.now();
    if (pattern.test(text)) return true;
    if (performance.now() - start < 0.1) return false;
    const gaveUp = !new RegExp("(?:" + pattern.source + ")|(?![^])", pattern.flags).test(text);
    if (gaveUp) Atomics.wait(cells, ${PHASE}, ${MATCHING});
    return false;
  }
  port.on("message", ({ patterns, texts }) => {
    enter(${MATCHING});
    const firstIn = (text) => patterns.findIndex((each, index) => ((cells[${PATTERN}] = index), matches(each, text)));
    port.postMessage(texts.map(firstIn));
    enter(${DONE});
  });`;

let thread: { worker: Worker; port: MessagePort; cells: Int32Array } | undefined;

/** For each text, the index of the first pattern that matches it, or -1. Past the limit, the pattern that was running. */
function matchInThread(patterns: RegExp[], texts: string[], limit: number): number[] | RegExp {
  thread ??= startThread();
  const { worker, port, cells } = thread;
  Atomics.store(cells, PHASE, ASKED);
  port.postMessage({ patterns, texts });
  if (Atomics.wait(cells, PHASE, ASKED, TIME_TO_START) === "timed-out") {
    thread = undefined;
    throw new Error("cannot start the thread that matches patterns");
  }
  // The notice that matching has begun may come late, and end the first wait.
  while (Atomics.load(cells, PHASE) !== DONE) {
    if (Atomics.wait(cells, PHASE, MATCHING, limit) !== "timed-out") continue;
    thread = undefined;
    void worker.terminate();
    return patterns[Atomics.load(cells, PATTERN)] as RegExp;
  }
  return loadThreads().receiveMessageOnPort(port)?.message;
}

function startThread(): NonNullable<typeof thread> {
  const { MessageChannel, Worker } = loadThreads();
  const { port1, port2 } = new MessageChannel();
  const cells = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(THREAD, { eval: true, workerData: { port: port2, cells }, transferList: [port2] });
  worker.unref();
  return { worker, port: port1, cells };
}
