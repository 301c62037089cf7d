import type { Json, JsonObject } from "../../common/json.ts";
import { childSchema } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { type Field, isIntOrString, isRequired, propertyNames } from "./fields.ts";

const TEXTS: Readonly<Record<string, (rank: number) => string>> = {
  duration: (rank) => `${rank}s`,
  date: (rank) => `${2000 + rank}-01-01`,
  "date-time": (rank) => `${2000 + rank}-01-01T00:00:00Z`,
  byte: (rank) => btoa(`b${rank}`),
};

/** A value of a node's type, whatever else the node asks. Those of rank 1 and 2 differ, where the type has two. */
export function sampleOf(schema: Schema, rank: number): Json {
  if (isIntOrString(schema) || schema.type === "integer" || schema.type === "number") return rank;
  if (schema.type === "boolean") return rank === 1;
  if (schema.type === "array") return [sampleOf(childSchema(schema, { kind: "items" }) ?? {}, rank)];
  if (schema.type !== "object") return TEXTS[schema.format ?? ""]?.(rank) ?? `text${rank}`;
  const values = childSchema(schema, { kind: "values" });
  if (values) return { key: sampleOf(values, rank) };
  const names = propertyNames(schema).filter((name, index) => index === 0 || isRequired(schema, name));
  return Object.fromEntries(
    names.map((name) => [name, sampleOf(childSchema(schema, { kind: "property", name }) ?? {}, rank)]),
  );
}

/** The ways to give a field no value of one's own; undefined stands for leaving it out. */
export function blanksOf({ isRequired, schema }: Field): (null | undefined)[] {
  return [...(schema.nullable ? [null] : []), ...(isRequired ? [] : [undefined])];
}

export function objectOf(entries: readonly (readonly [string, Json | undefined])[]): JsonObject {
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

/**
 * An object for each way to fill the `varied` fields. Of the other `fields`, those that are always set have their
 * first value, and the rest are not set.
 */
export function combinations(
  fields: readonly Field[],
  varied: readonly Field[],
  valuesOf: (field: Field) => Json[] = ({ schema }) => [sampleOf(schema, 1)],
): JsonObject[] {
  const resting = fields
    .filter((field) => !varied.some(({ name }) => name === field.name))
    .map((field): [string, Json | undefined] => [field.name, (field.isAlwaysSet ? valuesOf : blanksOf)(field)[0]]);
  let rows = [resting];
  for (const field of varied) {
    const values = [...blanksOf(field), ...valuesOf(field)];
    rows = rows.flatMap((row) => values.map((value): typeof row => [...row, [field.name, value]]));
  }
  return rows.map(objectOf);
}

/** Each run of `size` neighbours, so that the number of cases grows only as the number of fields does. */
export function neighbours(fields: readonly Field[], size: number): Field[][] {
  return Array.from({ length: Math.max(fields.length - size + 1, 1) }, (_, start) => fields.slice(start, start + size));
}
