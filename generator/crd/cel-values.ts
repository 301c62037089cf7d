import { CelError, CelMap, CelObject, noSuchOverload, type Value, valueEquals } from "../cel/values.ts";
import { getOwn, isObject, type Json, type JsonObject, jsonEquals } from "../common/json.ts";
import { goTypeOf, isInt64, isNumber, toInt64 } from "../kube/numbers.ts";
import { Kubernetes } from "../kube/versions.ts";
import { bareValue } from "./cel-bare.ts";
import { listToCel } from "./cel-lists.ts";
import { escapeProperty, unescapeProperty } from "./cel-names.ts";
import { stringToCel } from "./cel-strings.ts";
import { resourceView } from "./cel-types.ts";
import type { Structural } from "./structural.ts";

function invalidData(problem: string): CelError {
  return new CelError(`invalid data, ${problem}`);
}

/** The error for a value of the wrong type, which a rule meets only in a stored object or a ratcheted field. */
export function unexpectedType(node: Structural, goType: string): CelError {
  if (node.intOrString) return invalidData("expected XIntOrString value to be either a string or integer");
  if (node.type === "object") return invalidData("expected a map for the provided schema with type=object");
  if (node.type === "array") return invalidData("expected an array for the provided schema with type=array");
  const expected = getOwn({ string: "string", number: "float", integer: "int", boolean: "bool" }, node.type);
  if (expected) return invalidData(`expected ${expected}, got ${goType}`);
  return new CelError(
    `invalid type, expected object, array, number, integer, boolean or string, or no type with x-kubernetes-int-or-string or x-kubernetes-preserve-unknown-fields is true, got ${node.type}`,
  );
}

/** A value as rules see it. Objects and lists are wrapped, and convert their parts when a rule reads them. */
export function toCelValue(value: Json, node: Structural, kubernetes = new Kubernetes()): Value {
  if (value === null) return node.nullable ? null : invalidData("got null for schema with nullable=false");
  if (node.intOrString && typeof value === "string") return value;
  switch (node.intOrString ? "integer" : node.type) {
    case "string":
      if (typeof value === "string") return node.format ? stringToCel(value, node.format) : value;
      break;
    case "object":
      if (isObject(value)) return new SchemaMap(value, node.embedded ? resourceView(node) : node, kubernetes);
      break;
    case "array":
      if (Array.isArray(value)) return listToCel(value, node, kubernetes);
      break;
    case "integer":
      if (isInt64(value)) return toInt64(value as number | bigint);
      break;
    case "number":
      if (isNumber(value)) return Number(value);
      break;
    case "boolean":
      if (typeof value === "boolean") return value;
      break;
    default:
      if (node.preservesUnknown) return new Untyped(value);
  }
  return unexpectedType(node, goTypeOf(value));
}

/** A preserved value of no type, which can only be compared. */
export class Untyped extends CelObject {
  readonly json: Json;

  constructor(json: Json) {
    super();
    this.json = json;
  }

  get typeName(): string {
    return "unknown";
  }

  equals(other: Value): boolean {
    return other instanceof Untyped ? jsonEquals(this.json, other.json) : valueEquals(this.bare(), other) === true;
  }

  override bare(): Value {
    return bareValue(this.json);
  }
}

/** An object or a map. In an object, names are escaped and a null counts as absent. */
export class SchemaMap extends CelMap {
  readonly json: JsonObject;
  private readonly node: Structural;
  private readonly kubernetes: Kubernetes;

  constructor(json: JsonObject, node: Structural, kubernetes: Kubernetes) {
    super();
    this.json = json;
    this.node = node;
    this.kubernetes = kubernetes;
  }

  get size(): number {
    return Object.keys(this.json).length;
  }

  find(key: Value): Value | undefined {
    if (typeof key !== "string") return noSuchOverload(key);
    const property = this.node.properties.get(key);
    if (property && !key.includes("__")) {
      const field = getOwn(this.json, key) ?? null;
      return field === null ? undefined : toCelValue(field, property, this.kubernetes);
    }
    const hasFields = this.node.properties.size > 0;
    const name = hasFields ? unescapeProperty(key) : key;
    if (name === undefined) return undefined;
    const value = getOwn(this.json, name);
    if (value === undefined || (hasFields && value === null)) return undefined;
    const child = this.schemaOf(name);
    return child && toCelValue(value, child, this.kubernetes);
  }

  keys(): readonly Value[] {
    const names = Object.keys(this.json);
    if (this.node.properties.size === 0) return this.node.values ? names : [];
    return names.filter((name) => this.schemaOf(name)).map((name) => escapeProperty(name) ?? name);
  }

  override equals(other: Value): boolean | CelError {
    if (!(other instanceof CelMap)) return noSuchOverload(other);
    const names = Object.keys(this.json);
    if (names.length !== other.size) return false;
    // The server stops at the first difference or error, in a random order. Here a difference always wins.
    let failure: CelError | undefined;
    for (const name of names) {
      const result = this.schemaOf(name) ? this.fieldEquals(name, other) : this.unknownFieldEquals(name, other);
      if (result === false) return false;
      if (result !== true) failure ??= result;
    }
    return failure ?? true;
  }

  override bare(): Value {
    return bareValue(this.json);
  }

  private schemaOf(name: string): Structural | undefined {
    return this.node.properties.size > 0 ? this.node.properties.get(name) : this.node.values;
  }

  private fieldEquals(name: string, other: CelMap): boolean | CelError {
    const [mine, theirs] = [this.find(name), other.find(name)];
    if (!this.kubernetes.has("celNullFieldEquality")) return theirs !== undefined && valueEquals(mine ?? null, theirs);
    return mine === undefined || theirs === undefined ? mine === theirs : valueEquals(mine, theirs);
  }

  /** The server compares a preserved field only if both sides have it. */
  private unknownFieldEquals(name: string, other: CelMap): boolean | CelError {
    if (!(other instanceof SchemaMap)) return noSuchOverload(other);
    return !Object.hasOwn(other.json, name) || jsonEquals(this.json[name], other.json[name]);
  }
}
