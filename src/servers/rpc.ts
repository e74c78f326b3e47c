import type { Paths } from "../config/load.ts";
import { nameFault } from "../core/model/config.ts";
import { NotFoundError } from "../engine/store-access/lookup.ts";
import { describeError, InputError } from "../text/errors.ts";
import { isTable, type Table } from "../text/json.ts";
import {
  failure,
  type Id,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  isId,
  METHOD_NOT_FOUND,
  serveLines,
} from "./json-rpc.ts";
import { callMethod } from "./method.ts";
import { TASK_METHODS } from "./task-methods.ts";

export function serveRpc(paths: Paths): Promise<void> {
  return serveLines((request) => answerRequest(request, paths));
}

/** A request without an id is a notification, which gets no response, not even an error. */
function answerRequest(request: unknown, paths: Paths): Table | undefined {
  const { jsonrpc, id, method, params }: Table = isTable(request) ? request : {};
  if (jsonrpc !== "2.0" || typeof method !== "string" || !isId(id ?? null))
    return failure(isId(id) ? id : null, INVALID_REQUEST, "Invalid Request");
  // Some clients spell "no params" as an empty list.
  const named = Array.isArray(params) && params.length === 0 ? {} : (params ?? {});
  const response = respond(isId(id) ? id : null, method, named, paths);
  return id === undefined ? undefined : response;
}

function respond(id: Id, name: string, params: unknown, paths: Paths): Table {
  const method = TASK_METHODS.find((method) => `heartbeat.${method.name}` === name);
  if (!method) return failure(id, METHOD_NOT_FOUND, "Method not found");
  try {
    return { jsonrpc: "2.0", id, result: callMethod(method, params, paths) };
  } catch (error) {
    if (!(error instanceof NotFoundError))
      return failure(id, error instanceof InputError ? INVALID_PARAMS : INTERNAL_ERROR, describeError(error));
    // A program that deletes wants the task gone, and so it is.
    if (method.name === "delete" && !nameFault(error.wanted))
      return { jsonrpc: "2.0", id, result: { deleted: error.wanted } };
    return failure(id, INTERNAL_ERROR, `Task not found: ${error.wanted}`, error.message);
  }
}
