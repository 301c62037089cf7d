import { quoteString } from "../../cel/print.ts";
import type { Json } from "../../common/json.ts";
import { type SchemaPath, schemaAt } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { blanksOf, objectOf } from "./cases.ts";
import { type Field, fieldOf, knownField } from "./fields.ts";
import type { Subject } from "./kind.ts";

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
function nullTests(value: string): [string, string] {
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

/** The way to a rule's node from the item or map value that it lies in, or else from the root. */
interface Descent {
  start: SchemaPath;
  fields: Field[];
}

function parentsOn(subject: Subject, start: number): Subject[] {
  const { path, root } = subject;
  const parents: Subject[] = [];
  let schema = schemaAt(root, path.slice(0, start)) as Schema;
  for (let depth = start; depth < path.length; depth++) {
    parents.push({ ...subject, path: path.slice(0, depth), schema });
    schema = schemaAt(schema, path.slice(depth, depth + 1)) as Schema;
  }
  return parents;
}

/** Throws an `UnfitRuleError` if CEL cannot follow the way from the first field that may be absent. */
export function descentTo(subject: Subject): Descent {
  const { path } = subject;
  const start = path.findLastIndex((step) => step.kind !== "property") + 1;
  const names = path.slice(start).flatMap((step) => (step.kind === "property" ? step.name : []));
  let isRead = false;
  const fields = parentsOn(subject, start).map((parent, index) => {
    const field = knownField(parent, names[index] as string);
    isRead ||= !field.isAlwaysSet;
    return isRead ? fieldOf(parent, field.name, []) : field;
  });
  return { start: path.slice(0, start), fields };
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
