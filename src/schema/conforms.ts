/**
 * `v.is`, for stored values that are read by the thousand. valibot builds a copy of each value, and words an issue for
 * each option of a variant that it passes. Here a schema becomes a plain test, once. What is rare is left to valibot.
 */
import * as v from "valibot";

type Test = (value: unknown) => boolean;
type Schema = v.GenericSchema;

type Common =
  | v.StringSchema<undefined>
  | v.NumberSchema<undefined>
  | v.BooleanSchema<undefined>
  | v.LiteralSchema<v.Literal, undefined>
  | v.PicklistSchema<v.PicklistOptions, undefined>
  | v.CustomSchema<unknown, undefined>
  | v.OptionalSchema<Schema, undefined>
  | v.ArraySchema<Schema, undefined>
  | v.ObjectSchema<Record<string, Schema>, undefined>
  | v.VariantSchema<string, v.VariantOptions<string>, undefined>;

const tests = new Map<Schema, Test>();

export function conforms<S extends Schema>(schema: S, value: unknown): value is v.InferInput<S> {
  return testOf(schema)(value);
}

function testOf(schema: Schema): Test {
  let test = tests.get(schema);
  if (!test) {
    const isPlain = !("pipe" in schema || "fallback" in schema);
    test = (isPlain && plainTest(schema as Common)) || ((value) => v.is(schema, value));
    tests.set(schema, test);
  }
  return test;
}

function plainTest(schema: Common): Test | undefined {
  switch (schema.type) {
    case "string":
      return (value) => typeof value === "string";
    case "number":
      return (value) => typeof value === "number" && !Number.isNaN(value);
    case "boolean":
      return (value) => typeof value === "boolean";
    case "literal":
      return (value) => value === schema.literal;
    case "picklist":
      return (value) => schema.options.includes(value as string);
    case "custom":
      return (value) => schema.check(value);
    case "optional": {
      const test = testOf(schema.wrapped);
      return (value) => value === undefined || test(value);
    }
    case "array": {
      const test = testOf(schema.item);
      return (value) => Array.isArray(value) && value.every(test);
    }
    case "object":
      return objectTest(schema.entries);
    case "variant": {
      const options = schema.options.map(testOf);
      return (value) => options.some((test) => test(value));
    }
    default:
      return undefined;
  }
}

/** It goes by the keys of the value, since most of a schema's are optional and absent. */
function objectTest(entries: Record<string, Schema>): Test {
  const fields = new Map<string, { test: Test; isRequired: boolean }>();
  let required = 0;
  for (const [key, schema] of Object.entries(entries)) {
    const isRequired = !["optional", "nullish", "exact_optional"].includes(schema.type) && !("fallback" in schema);
    fields.set(key, { test: testOf(schema), isRequired });
    if (isRequired) required++;
  }
  return (value) => {
    if (typeof value !== "object" || value === null) return false;
    let found = 0;
    for (const key in value) {
      const field = fields.get(key);
      if (field && !field.test((value as Record<string, unknown>)[key])) return false;
      if (field?.isRequired) found++;
    }
    return found === required;
  };
}
