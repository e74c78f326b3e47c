/** The config's JSON Schema, made from the keys that validate it. It knows shapes; `validate` knows the rest. */
import * as v from "valibot";
import { DEFAULT_RUNNER, RUNNERS } from "../agents/index.ts";
import { CHANNEL_TYPES } from "../channels/index.ts";
import { CHECK_TYPES } from "../checks/index.ts";
import type { Keys } from "../schema/fields.ts";
import type { Table } from "../text/json.ts";
import { ROTA_KEYS } from "./channels.ts";
import { AGENT_KEYS, CHANNEL_KEYS, CHECK_KEYS, COMMON_KEYS, SERVICE_KEYS, SETTINGS_KEYS } from "./keys.ts";
import { PAGE_KEYS } from "./pages.ts";
import { CONFIG_TABLE } from "./spellings.ts";

interface TableSchema extends Table {
  properties: Table;
  required: string[];
}

type Convert = (keys: Keys) => TableSchema;

interface Type {
  type: string;
  summary: string;
  keys: Keys;
  needsOneOf?: string[][];
}

export async function configSchema(): Promise<Table> {
  const convert = await loadConverter({ type: ["boolean", "string"], pattern: "\\$\\{|\\{item\\}" });
  const closed = (keys: Keys): Table => ({ ...convert(keys), additionalProperties: false });
  const list = (description: string, items: Table): Table => ({ description, type: "array", items });
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "heartbeat.toml",
    type: "object",
    additionalProperties: false,
    properties: {
      settings: { description: "Settings for the whole config.", ...closed(SETTINGS_KEYS) },
      defaults: { description: "Keys for every check that does not set them.", ...closed(COMMON_KEYS) },
      checks: list(
        "The checks that heartbeat runs.",
        typed(convert, { ...CHECK_KEYS, ...COMMON_KEYS, ...CONFIG_TABLE }, CHECK_TYPES),
      ),
      services: list("Jobs that must keep reporting.", closed(SERVICE_KEYS)),
      channels: list("Where notices go.", typed(convert, CHANNEL_KEYS, CHANNEL_TYPES)),
      rota: { description: "Channels that take turns to be on duty.", ...closed(ROTA_KEYS) },
      pages: list("Status pages, written after each run.", closed(PAGE_KEYS)),
      agents: {
        description: "The language models that checks can call, each under its id.",
        type: "object",
        additionalProperties: typed(convert, AGENT_KEYS, RUNNERS, DEFAULT_RUNNER),
      },
    },
  };
}

/** Gives the JSON Schema of a table with these keys, as it is written. `flag` adds to that of each boolean. */
export async function loadConverter(flag?: Table): Promise<Convert> {
  const { toJsonSchema } = await import("@valibot/to-json-schema");
  const convert = (schema: v.GenericSchema): Table => {
    const converted = toJsonSchema(schema, {
      typeMode: "input",
      overrideSchema({ valibotSchema: inner, jsonSchema }) {
        if (inner.type === "boolean") return { ...jsonSchema, ...flag };
        if (inner.type === "bigint") return { type: "integer" };
        // None of our lazy schemas is recursive, so each can stand in place of a reference to it.
        return inner.type === "lazy" ? convert((inner as v.LazySchema<v.GenericSchema>).getter(undefined)) : undefined;
      },
    });
    const { $schema: _, $defs: __, ...own } = converted;
    return own;
  };
  return (keys) => convert(v.object(keys)) as TableSchema;
}

/** A table whose `type` says which further keys it has. */
function typed(convert: Convert, sharedKeys: Keys, types: readonly Type[], fallback?: string): Table {
  const shared = convert(sharedKeys);
  const choices = types.map(({ type, summary }) => ({ const: type, description: summary }));
  const cases = types.map(({ type, keys, needsOneOf = [[]] }) => {
    const { properties, required } = convert(keys);
    const propertyNames = { pattern: `^(${Object.keys({ ...sharedKeys, ...keys }).join("|")})$` };
    const own =
      "config" in sharedKeys
        ? {
            properties: { ...properties, config: { type: "object", properties, propertyNames } },
            anyOf: [...needsOneOf.map((more) => ({ required: [...required, ...more] })), { required: ["config"] }],
          }
        : { properties, required };
    return {
      if: { properties: { type: { const: type } }, required: type === fallback ? [] : ["type"] },
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's word
      then: { ...own, propertyNames },
    };
  });
  return {
    ...shared,
    properties: { ...shared.properties, type: { description: "Its type.", oneOf: choices } },
    allOf: cases,
  };
}
