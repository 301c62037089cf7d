import type { Json } from "../common/json.ts";
import { childSchema, type SchemaPath } from "../crd/path.ts";
import type { Schema } from "../crd/types.ts";
import { isIntOrString, isRequired, propertyNames, schemaNodes } from "../crd/walk.ts";
import { knownStrings } from "./scalars.ts";

export const OF_EVERY_TYPE: readonly Json[] = ["a", 1, 0.5, true, {}, []];

const TEXTS: Readonly<Record<string, (rank: number) => string>> = {
  duration: (rank) => `${rank}s`,
  date: (rank) => `${2000 + rank}-01-01`,
  "date-time": (rank) => `${2000 + rank}-01-01T00:00:00Z`,
  byte: (rank) => btoa(`b${rank}`),
};

const PLAIN: Readonly<Record<string, Json[]>> = {
  string: ["a", "1", ""],
  integer: [1, 0],
  number: [1, 0],
  boolean: [true],
  array: [[], ["a"]],
  object: [{}],
};

/** A value of a node's type, whatever else the node asks. Those of rank 1 and 2 differ, where the type has two. */
export function valueOfType(schema: Schema, rank: number): Json {
  if (isIntOrString(schema) || schema.type === "integer" || schema.type === "number") return rank;
  if (schema.type === "boolean") return rank === 1;
  if (schema.type === "array") return [valueOfType(childSchema(schema, { kind: "items" }) ?? {}, rank)];
  if (schema.type !== "object") return TEXTS[schema.format ?? ""]?.(rank) ?? `text${rank}`;
  const values = childSchema(schema, { kind: "values" });
  if (values) return { key: valueOfType(values, rank) };
  const names = propertyNames(schema).filter((name, index) => index === 0 || isRequired(schema, name));
  return Object.fromEntries(
    names.map((name) => [name, valueOfType(childSchema(schema, { kind: "property", name }) ?? {}, rank)]),
  );
}

/** Values that a node may well take, found with no search. Those that it names come first. */
export function plainValues(schema: Schema): Json[] {
  const named = [schema.enum?.[0], schema.default, schema.example, schema.minimum];
  return [...named.filter((value) => value !== undefined), ...(PLAIN[schema.type ?? ""] ?? [1])];
}

/**
 * Two values that `==` tells apart in one direction only, if the node has such. The server looks at the fields of the
 * left side alone, so that `{a: null}` equals `{b: 1}`.
 */
export function lookalikesOf(schema: Schema): Json[] {
  const items = childSchema(schema, { kind: "items" });
  if (items) return lookalikesOf(items).map((item) => [item]);
  const values = childSchema(schema, { kind: "values" });
  if (values) return lookalikesOf(values).map((key) => ({ key }));
  const fields = propertyNames(schema).map((name) => ({
    name,
    schema: childSchema(schema, { kind: "property", name }) ?? {},
  }));
  const optional = fields.filter((field) => !isRequired(schema, field.name) && field.schema.default === undefined);
  const blank = optional.find((field) => field.schema.nullable);
  const other = optional.find((field) => field !== blank);
  if (blank && other) return [{ [blank.name]: null }, { [other.name]: valueOfType(other.schema, 1) }];
  return fields.flatMap(({ name, schema }) => lookalikesOf(schema).map((value) => ({ [name]: value }))).slice(0, 2);
}

/** Two values for one node. */
export interface Change {
  path: SchemaPath;
  values: [Json, Json];
}

function unseenChangesAt(schema: Schema): Change["values"][] {
  const isOpen = schema["x-kubernetes-preserve-unknown-fields"] === true || schema.additionalProperties === true;
  if (schema.type !== "object" || childSchema(schema, { kind: "values" })) return [];
  const changes: Change["values"][] = isOpen ? [[{ first: "a" }, { second: "b" }]] : [];
  if (!schema["x-kubernetes-embedded-resource"]) return changes;
  changes.push([{ metadata: { labels: { first: "a" } } }, { metadata: { annotations: { second: "b" } } }]);
  const resource = (fields: Json): Json => ({ apiVersion: "v1", kind: "Example", ...(fields as object) });
  return changes.map(([before, after]) => [resource(before), resource(after)]);
}

/** Changes in or under a node that `==` may not see, since it compares an unknown field only if both sides have it. */
export function unseenChangesOf(top: Schema): Change[] {
  return schemaNodes(top).flatMap(({ schema, path }) => unseenChangesAt(schema).map((values) => ({ path, values })));
}

/** A value that the schema is likely to take, and that differs from those of other numbers, as the items of a set must. */
export function standIn(schema: Schema | undefined, number: number): Json {
  if (schema?.enum?.[0] !== undefined) return schema.enum[0] as Json;
  if (schema?.type === "boolean") return false;
  if (schema?.type === "integer" || schema?.type === "number") return number;
  // A wrong type, format or length keeps the server from running any rule.
  if (schema?.type === "array") return [];
  if (schema?.type === "object" && !schema.required?.length && childSchema(schema, { kind: "values" })) return {};
  const known = knownStrings(schema?.format ?? "");
  const text = `x${number}`;
  return known[number % known.length] ?? text.slice(Math.max(0, text.length - Number(schema?.maxLength ?? Infinity)));
}
