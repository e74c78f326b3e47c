import * as v from "valibot";
import type { Paths } from "../config/load.ts";
import type { Keys, Values } from "../schema/fields.ts";
import { InputError } from "../text/errors.ts";
import { isTable, type Table } from "../text/json.ts";
import { didYouMean } from "../text/text.ts";

/** A method of the RPC, or a tool of MCP. */
export interface Method<K extends Keys = Keys, Answer = Table> {
  name: string;
  /** For a model: when to use it, and what it changes. */
  description: string;
  /** Absent where it only reads. What `replaces` loses something that was there. */
  writes?: "adds" | "replaces";
  params: K;
  call(params: Values<K>, paths: Paths): Answer;
}

/** MCP can wait for an answer. */
export type Tool = Method<Keys, Table | Promise<Table>>;

export function defineMethod<K extends Keys, Answer>(method: Method<K, Answer>): Method<K, Answer> {
  return method;
}

/** Throws an `InputError` for params that do not fit. */
export function callMethod<Answer>(method: Method<Keys, Answer>, params: unknown, paths: Paths): Answer {
  if (!isTable(params)) throw new InputError("params must be an object, with each param by name");
  const parsed = v.safeParse(v.strictObject(method.params), params);
  if (parsed.success) return method.call(parsed.output, paths);
  throw new InputError(parsed.issues.map((issue) => describeIssue(issue, method)).join("\n"));
}

function describeIssue(issue: v.GenericIssue, { params }: Pick<Method, "params">): string {
  const path = v.getDotPath(issue) ?? "params";
  if (issue.expected === "never") return `unknown param "${path}".${didYouMean(path, Object.keys(params))}`;
  return `"${path}" ${issue.input === undefined ? "is missing" : issue.message}`;
}
