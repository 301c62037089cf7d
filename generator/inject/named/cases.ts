import { getOwn, isObject, type Json, type JsonObject } from "../../common/json.ts";
import { valueOfType } from "../../synthesis/typed-values.ts";
import type { Field } from "./fields.ts";

/** The ways to give a field no value of one's own; undefined stands for leaving it out. */
export function blanksOf({ isAlwaysSet, schema }: Field): (null | undefined)[] {
  return [...(schema.nullable ? [null] : []), ...(isAlwaysSet ? [] : [undefined])];
}

export function objectOf(entries: readonly (readonly [string, Json | undefined])[]): JsonObject {
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as JsonObject;
}

/** Both values in one: objects are joined, and so are lists. A null gives way. */
export function merged(a: Json, b: Json): Json {
  if (Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (!isObject(a) || !isObject(b)) return a ?? b;
  const names = Object.keys({ ...a, ...b });
  return objectOf(names.map((name) => [name, merged(getOwn(a, name) ?? null, getOwn(b, name) ?? null)]));
}

/**
 * An object for each way to fill the `varied` fields. Of the other `fields`, those that are always set have their
 * first value, and the rest are not set.
 */
export function combinations(
  fields: readonly Field[],
  varied: readonly Field[],
  valuesOf: (field: Field) => Json[] = ({ schema }) => [valueOfType(schema, 1)],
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
