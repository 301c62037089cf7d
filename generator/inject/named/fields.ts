import { type Json, type JsonPath, valueAt } from "../../common/json.ts";
import { didYouMean } from "../../common/nearest.ts";
import { escapeProperty } from "../../crd/cel-names.ts";
import { childSchema, type SchemaPath } from "../../crd/path.ts";
import type { Schema } from "../../crd/types.ts";
import { isIntOrString, isRequired, isTyped, propertyNames } from "../../crd/walk.ts";
import { type Subject, UnfitRuleError } from "./kind.ts";

/** A field of an object, which a rule can read. As in CEL's `has()`, one that is null is not set. */
export interface Field {
  name: string;
  /** Its name in CEL. */
  escaped: string;
  schema: Schema;
  isRequired: boolean;
  /** In a new object, that is. One that was stored earlier may lack any field, so a read needs its guard. */
  isAlwaysSet: boolean;
  /** It is a key of a map. */
  isKey?: boolean;
}

/** The fields of a node requirement. */
export const REQUIREMENT = ["key", "operator", "values"];

export type Parent = Pick<Subject, "schema" | "path" | "hasStatusSubresource">;

export function describeType(schema: Schema): string {
  if (isIntOrString(schema)) return "an integer or string";
  if (schema.type === "object" && childSchema(schema, { kind: "values" })) return "a map";
  if (schema.type === "array") return "a list";
  return schema.type ? `${/^[io]/.test(schema.type) ? "an" : "a"} ${schema.type}` : "of no type";
}

/** The server drops the status of a new object after it has filled in the defaults. */
export function isDroppedOnCreate(
  { path, hasStatusSubresource }: Parent,
  field: { name: string } | undefined,
): boolean {
  return hasStatusSubresource && path.length === 0 && field?.name === "status";
}

/** Throws an `UnfitRuleError` for a field that a rule can want of a new object, which cannot have it. */
export function checkCreatable(parent: Parent, field: Field | undefined, at: JsonPath, which = ""): void {
  if (!isDroppedOnCreate(parent, field)) return;
  throw new UnfitRuleError(at, `the server drops the status of a new object, so no object${which} could be created`);
}

/** The field as an object that was stored earlier may have it, or lack it. */
export function asStored<Given extends Field>(field: Given): Given {
  return { ...field, isAlwaysSet: false };
}

function isAlwaysSet(parent: Parent, name: string): boolean {
  const { schema } = parent;
  if (isDroppedOnCreate(parent, { name })) return false;
  const field = childSchema(schema, { kind: "property", name });
  return !field?.nullable && (isRequired(schema, name) || (field?.default ?? null) !== null);
}

/** A field that is known to exist, whether or not rules can read it. */
export function knownField(parent: Parent, name: string): Field {
  return {
    name,
    escaped: escapeProperty(name) ?? name,
    schema: childSchema(parent.schema, { kind: "property", name }) ?? {},
    isRequired: isRequired(parent.schema, name),
    isAlwaysSet: isAlwaysSet(parent, name),
  };
}

/** Throws an `UnfitRuleError` unless the node is an object with that field, and rules can read it. */
export function fieldOf(parent: Parent, name: string, at: JsonPath): Field {
  const type = describeType(parent.schema);
  if (type !== "an object")
    throw new UnfitRuleError([], `this rule is about the fields of an object, but that is ${type}`);
  const schema = childSchema(parent.schema, { kind: "property", name });
  const shown = JSON.stringify(name);
  if (!schema)
    throw new UnfitRuleError(at, `there is no field ${shown}${didYouMean(name, propertyNames(parent.schema))}`);
  if (escapeProperty(name) === undefined) throw new UnfitRuleError(at, `CEL has no way to write the name ${shown}`);
  if (!isTyped(schema))
    throw new UnfitRuleError(at, `CEL cannot see ${shown}, since it has no type`, "Give it one by a patch.");
  return knownField(parent, name);
}

export function refuseRepeats(names: readonly string[], at: JsonPath = []): void {
  const index = names.findIndex((name, place) => names.indexOf(name) < place);
  if (index >= 0) throw new UnfitRuleError([...at, index], `${JSON.stringify(names[index])} is listed twice`);
}

export function fieldsOf(parent: Parent, names: readonly string[], at: JsonPath = []): Field[] {
  refuseRepeats(names, at);
  return names.map((name, index) => fieldOf(parent, name, [...at, index]));
}

/** The path that leads through each of the fields in turn. */
export function pathOf(way: readonly Field[]): SchemaPath {
  return way.map(({ name, isKey }) => (isKey ? { kind: "values" } : { kind: "property", name }));
}

export function pathsOf(fields: readonly Field[]): SchemaPath[] {
  return fields.map((field) => pathOf([field]));
}

export function namesOf(fields: readonly Field[]): string[] {
  return fields.map(({ name }) => name);
}

/** Undefined where the field is not set. */
export function valueIn(object: Json | undefined, ...way: readonly Field[]): Json | undefined {
  return valueAt(object, namesOf(way)) ?? undefined;
}

export function isSet(object: Json, field: Field): boolean {
  return valueIn(object, field) !== undefined;
}

/** "a has a default", for a field that is always set. */
export function whyAlwaysSet({ name, isRequired }: Field): string {
  return `${name} ${isRequired ? "is required" : "has a default"}`;
}

/** "a, b or c" */
export function listed(words: readonly string[], conjunction: "and" | "or"): string {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}` : words.join("");
}

/** Throws an `UnfitRuleError` if fields that exclude each other are always set, and warns of those that never can be. */
export function checkExclusive(subject: Subject, fields: readonly Field[], at: (field: Field) => JsonPath): void {
  const [first, second] = fields.filter((field) => field.isAlwaysSet);
  if (first && second) {
    throw new UnfitRuleError(
      at(second),
      `the rule would always fail, since ${whyAlwaysSet(first)} and ${whyAlwaysSet(second)}`,
    );
  }
  const others = namesOf(fields.filter((field) => field !== first));
  if (first && others.length > 0) subject.warn(`${whyAlwaysSet(first)}, so ${listed(others, "and")} can never be set`);
}
