import { isObject, type Json, type JsonObject } from "../common/json.ts";
import { isInt64, isNumber } from "../kube/numbers.ts";
import type { Kubernetes } from "../kube/versions.ts";
import type { Schema, ValidationRule } from "./types.ts";

/** An integer bound, as exact as it was written. */
type Count = number | bigint | undefined;

/**
 * A schema node made ready for judging: every node has the same fields, and a keyword of the wrong JSON type reads as
 * absent, so that no later step needs to doubt it.
 */
export interface Structural {
  /** The node as it was written. */
  readonly schema: Schema;
  readonly type: string;
  readonly format: string;
  readonly nullable: boolean;
  readonly default: Json | undefined;
  readonly enum: readonly Json[];
  readonly minimum: number | undefined;
  readonly maximum: number | undefined;
  readonly exclusiveMinimum: boolean;
  readonly exclusiveMaximum: boolean;
  readonly multipleOf: number | undefined;
  readonly minLength: Count;
  readonly maxLength: Count;
  readonly pattern: string;
  readonly minItems: Count;
  readonly maxItems: Count;
  readonly minProperties: Count;
  readonly maxProperties: Count;
  readonly required: readonly string[];
  readonly items: Structural | undefined;
  readonly properties: ReadonlyMap<string, Structural>;
  /** Those that have a default, or one somewhere under them. */
  readonly propertiesWithDefaults: readonly (readonly [string, Structural])[];
  /** The schema in `additionalProperties`. */
  readonly values: Structural | undefined;
  /** `additionalProperties` as a switch: true for a schema too, undefined if it is absent. */
  readonly allowsOtherKeys: boolean | undefined;
  readonly allOf: readonly Structural[];
  readonly anyOf: readonly Structural[];
  readonly oneOf: readonly Structural[];
  readonly not: Structural | undefined;
  readonly intOrString: boolean;
  readonly embedded: boolean;
  readonly preservesUnknown: boolean;
  readonly listType: string;
  readonly listMapKeys: readonly string[];
  readonly rules: readonly ValidationRule[];
  /** The `HAS_…` bits of this node and all that are under it, which let a walk skip the rest. */
  contents: number;
  /** What `derived` has worked out from this node. */
  derivations: Map<unknown, unknown> | undefined;
}

export const HAS_RULES = 1;
export const HAS_DEFAULTS = 2;
export const HAS_EMBEDDED = 4;
export const HAS_UNIQUE_LISTS = 8;

/** Deeper than any CRD that `checkCrd` takes; it keeps the recursion within the stack. */
const MAX_DEPTH = 1000;

/** In the order in which the server lists them. */
export const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const NONE: readonly never[] = [];
const NO_PROPERTIES = /* @__PURE__ */ new Map<string, Structural>();
const ANYTHING: JsonObject = {};

const text = (value: unknown): string => (typeof value === "string" ? value : "");
/** The literal where there is one, since V8 compares two literals by address and other strings by content. */
const typeName = (value: unknown): string => TYPES[TYPES.indexOf(value as string)] ?? text(value);
const double = (value: unknown): number | undefined => (isNumber(value) ? Number(value) : undefined);
const count = (value: unknown): Count => (isInt64(value) ? (value as Count) : undefined);
const texts = (value: unknown): readonly string[] => (Array.isArray(value) ? value.map(text) : NONE);

type Built = WeakMap<object, Structural>;

const newBuilt = (): Built => new WeakMap();

/** Reads a schema as it is now, with all that is under it. Whoever needs the result again keeps it. */
export function structuralOf(schema: unknown): Structural {
  return nodeOf(schema, newBuilt(), 0);
}

/**
 * `structuralOf` for work that comes back to the same schemas, or wraps them in others. Each is read once for the life
 * of `kubernetes`, so it must not change in that time.
 */
export function sharedStructuralOf(schema: unknown, kubernetes: Kubernetes): Structural {
  return nodeOf(schema, kubernetes.shared(newBuilt), 0);
}

/** A node with more properties, or others in place of its own. Those that stay are not read again. */
export function withProperties(node: Structural, added: Record<string, Schema>): Structural {
  const built = newBuilt();
  for (const child of [...node.properties.values(), node.values, node.items]) if (child) built.set(child.schema, child);
  return nodeOf({ ...node.schema, properties: { ...node.schema.properties, ...added } }, built, 0);
}

function nodeOf(schema: unknown, built: Built, depth: number): Structural {
  const source = isObject(schema) && depth < MAX_DEPTH ? schema : ANYTHING;
  let node = built.get(source);
  if (!node) {
    node = build(source, built, depth + 1);
    node.contents = contentsOf(node);
    built.set(source, node);
  }
  return node;
}

function build(source: JsonObject, built: Built, depth: number): Structural {
  const one = (value: unknown): Structural | undefined => (isObject(value) ? nodeOf(value, built, depth) : undefined);
  const many = (value: unknown): readonly Structural[] =>
    Array.isArray(value) ? value.map((item) => nodeOf(item, built, depth)) : NONE;
  // Schemas come in many shapes, and V8 is slow to learn, for each, which fields it lacks.
  const keywords = new Map(Object.entries(source));
  const properties = keywords.get("properties");
  const additionalProperties = keywords.get("additionalProperties");
  const rules = keywords.get("x-kubernetes-validations");
  const allowed = keywords.get("enum");
  const values = one(additionalProperties);
  const fields = isObject(properties)
    ? Object.keys(properties).map((name) => [name, nodeOf(properties[name], built, depth)] as const)
    : NONE;
  return {
    schema: source as Schema,
    type: typeName(keywords.get("type")),
    format: text(keywords.get("format")),
    nullable: keywords.get("nullable") === true,
    default: keywords.get("default") ?? undefined,
    enum: Array.isArray(allowed) ? allowed : NONE,
    minimum: double(keywords.get("minimum")),
    maximum: double(keywords.get("maximum")),
    exclusiveMinimum: keywords.get("exclusiveMinimum") === true,
    exclusiveMaximum: keywords.get("exclusiveMaximum") === true,
    multipleOf: double(keywords.get("multipleOf")),
    minLength: count(keywords.get("minLength")),
    maxLength: count(keywords.get("maxLength")),
    pattern: text(keywords.get("pattern")),
    minItems: count(keywords.get("minItems")),
    maxItems: count(keywords.get("maxItems")),
    minProperties: count(keywords.get("minProperties")),
    maxProperties: count(keywords.get("maxProperties")),
    required: texts(keywords.get("required")),
    items: one(keywords.get("items")),
    properties: fields.length > 0 ? new Map(fields) : NO_PROPERTIES,
    propertiesWithDefaults: fields.filter(([, field]) => field.contents & HAS_DEFAULTS),
    values,
    allowsOtherKeys: typeof additionalProperties === "boolean" ? additionalProperties : values && true,
    allOf: many(keywords.get("allOf")),
    anyOf: many(keywords.get("anyOf")),
    oneOf: many(keywords.get("oneOf")),
    not: one(keywords.get("not")),
    intOrString: keywords.get("x-kubernetes-int-or-string") === true,
    embedded: keywords.get("x-kubernetes-embedded-resource") === true,
    preservesUnknown: keywords.get("x-kubernetes-preserve-unknown-fields") === true,
    listType: text(keywords.get("x-kubernetes-list-type")),
    listMapKeys: texts(keywords.get("x-kubernetes-list-map-keys")),
    rules: Array.isArray(rules) ? (rules as unknown[]).filter(isRule) : NONE,
    contents: 0,
    derivations: undefined,
  };
}

function isRule(value: unknown): value is ValidationRule {
  if (!isObject(value) || typeof value.rule !== "string") return false;
  return [value.message, value.messageExpression, value.fieldPath].every((field) => typeof (field ?? "") === "string");
}

function contentsOf(node: Structural): number {
  let contents = (node.items?.contents ?? 0) | (node.values?.contents ?? 0);
  for (const child of node.properties.values()) contents |= child.contents;
  if (node.rules.length > 0) contents |= HAS_RULES;
  if (node.default !== undefined) contents |= HAS_DEFAULTS;
  if (node.embedded) contents |= HAS_EMBEDDED;
  if (node.listType === "set" || node.listType === "map") contents |= HAS_UNIQUE_LISTS;
  return contents;
}

/** What `derive` gives for a node. It is worked out once, and lives as long as the node. */
export function derived<T>(node: Structural, derive: (node: Structural) => T): T {
  node.derivations ??= new Map();
  if (!node.derivations.has(derive)) node.derivations.set(derive, derive(node));
  return node.derivations.get(derive) as T;
}

/** The schema of an object's field or a map's value. */
export function fieldSchema(node: Structural, key: string): Structural | undefined {
  return node.properties.get(key) ?? node.values;
}

/** The fields that every resource has, whatever its schema says. */
export function isResourceField(name: string): boolean {
  return name === "apiVersion" || name === "kind" || name === "metadata";
}
