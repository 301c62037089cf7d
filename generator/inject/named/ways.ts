import { quoteString } from "../../cel/print.ts";
import type { Json, JsonPath } from "../../common/json.ts";
import { childSchema, type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { isTyped } from "../../crd/walk.ts";
import { blanksOf, objectOf } from "./cases.ts";
import { describeType, type Field, fieldOf, knownField, type Parent, pathOf } from "./fields.ts";
import { type Subject, UnfitRuleError } from "./kind.ts";

/** Fields that lead from a node to one below it. */
export type Way = readonly Field[];

/** A test for each field reads best, but its text grows as the square of the way. */
const LONGEST_SPELT_OUT = 5;

/** CEL for the value at the end of a way. */
export function selection(from: string, way: Way): string {
  return from + way.map(({ name, escaped, isKey }) => (isKey ? `[${quoteString(name)}]` : `.${escaped}`)).join("");
}

/** Tests that are all true if the way leads to a value, each with its opposite. None ends in an error. */
function testsOf(from: string, way: Way): [string, string][] {
  const firstKey = way.findIndex(({ isKey }) => isKey);
  const fields = firstKey < 0 ? way : way.slice(0, firstKey);
  const chained = fields.length > LONGEST_SPELT_OUT ? fields : [];
  const chain = `${from}${chained.map(({ escaped }) => `.?${escaped}`).join("")}.hasValue()`;
  const spelt = way.slice(chained.length).flatMap((field, index): [string, string][] => {
    const parent = selection(from, way.slice(0, chained.length + index));
    const value = selection(parent, [field]);
    if (!field.isKey) return [[`has(${value})`, `!has(${value})`]];
    const isIn = `${quoteString(field.name)} in ${parent}`;
    return [[isIn, `!(${isIn})`], ...(field.schema.nullable ? [nullTests(value)] : [])];
  });
  return chained.length > 0 ? [[chain, `!${chain}`], ...spelt] : spelt;
}

/** For an item or a map's value that is nullable: that it is not null, and that it is. */
export function nullTests(value: string): [string, string] {
  return [`dyn(${value}) != null`, `dyn(${value}) == null`];
}

/** Terms for `&&`. */
export function whenSet(from: string, way: Way): string[] {
  return testsOf(from, way).map(([test]) => test);
}

/** Terms for `||`. */
export function whenUnset(from: string, way: Way): string[] {
  return testsOf(from, way).map(([, opposite]) => opposite);
}

function keyField(name: string, schema: Schema): Field {
  return { name, escaped: name, schema, isRequired: false, isAlwaysSet: false, isKey: true };
}

/**
 * The way through some fields and keys of maps. In a map of plain values, all the names that are left make one key, as
 * in `limits.nvidia.com/gpu`. Throws an `UnfitRuleError` unless rules can follow it.
 */
export function wayThrough(parent: Parent, [name, ...rest]: readonly string[], at: JsonPath): Field[] {
  if (name === undefined) return [];
  const entry = describeType(parent.schema) === "a map" ? childSchema(parent.schema, { kind: "values" }) : undefined;
  if (entry && !isTyped(entry)) throw new UnfitRuleError(at, "CEL cannot see a map whose values have no type");
  if (entry && entry.type !== "object") return [keyField([name, ...rest].join("."), entry)];
  const field = entry ? keyField(name, entry) : fieldOf(parent, name, at);
  const path = [...parent.path, ...pathOf([field])];
  return [field, ...wayThrough({ ...parent, path, schema: field.schema }, rest, at)];
}

/**
 * The way to a rule's node from the item or map value that it lies in, or else from the root. Throws an
 * `UnfitRuleError` if rules cannot follow it from the first field that may be absent.
 */
export function descentTo(subject: Subject): { start: SchemaPath; fields: Field[] } {
  const { root, key, hasStatusSubresource } = subject;
  const path = key === undefined ? subject.path : subject.path.slice(0, -1);
  const start = path.slice(0, path.findLastIndex((step) => step.kind !== "property") + 1);
  const fields: Field[] = [];
  let parent: Parent = { path: start, schema: schemaAt(root, start) as Schema, hasStatusSubresource };
  let isRead = false;
  for (const step of path.slice(start.length)) {
    const field = knownField(parent, step.kind === "property" ? step.name : "");
    isRead ||= !field.isAlwaysSet;
    fields.push(isRead ? fieldOf(parent, field.name, []) : field);
    parent = { ...parent, path: [...parent.path, step], schema: field.schema };
  }
  return { start, fields: key === undefined ? fields : [...fields, keyField(key, subject.schema)] };
}

/** How many fields at the start of a way every new object has. */
export function sureSteps(way: Way): number {
  const first = way.findIndex((field) => !field.isAlwaysSet);
  return first < 0 ? way.length : first;
}

/** A value with `end` at the end of a way. */
export function nested(way: Way, end: Json): Json {
  return way.reduceRight((value, { name }) => objectOf([[name, value]]), end);
}

const LEVELS_TRIED = 6;

/** Values in which a way breaks off. Of a long way, only the first and last fields are tried. */
export function brokenOff(way: Way): Json[] {
  return way.flatMap((field, index) => {
    if (index >= LEVELS_TRIED && index < way.length - LEVELS_TRIED) return [];
    return blanksOf(field).map((blank) => nested(way.slice(0, index), objectOf([[field.name, blank]])));
  });
}
