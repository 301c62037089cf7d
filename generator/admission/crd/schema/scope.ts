import { escapeProperty } from "../../../crd/cel-names.ts";
import { type Declared, declare } from "../../../crd/cel-types.ts";
import type { SchemaStep } from "../../../crd/path.ts";
import { isResourceField, type Structural } from "../../../crd/structural.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { Location } from "../cost/estimate.ts";
import type { DecodedSchema } from "../decoded.ts";
import type { Subschema } from "./subschemas.ts";

const NO_TYPE =
  "internal error: failed to construct type information for x-kubernetes-validations rules: unable to convert structural schema to CEL declarations";
const NO_ELEMENT_TYPE = "failed to convert to declType for CEL validation rules";

/** What the nodes above mean for a schema node. */
export interface Scope {
  isRoot: boolean;
  /** Under a resource's `metadata`, `kind` or `apiVersion`. */
  inResourceField: boolean;
  /** Where the node is, if no default may be set there. */
  noDefaults: string | undefined;
  unpairedFrom: FieldPointer | undefined;
  /** Absent where no rule is compiled. */
  location: Location | undefined;
  /** The type of `self`, or the server's error. Absent until a node has rules; below that, it follows from the parent's. */
  self: Declared | string | undefined;
}

function ownType(node: Structural, isResource?: boolean): Declared | string {
  return declare(node, isResource) ?? NO_TYPE;
}

/** `node` is absent if no rule is to be compiled. */
export function rootScope(root: DecodedSchema, node: Structural | undefined): Scope {
  return {
    isRoot: true,
    inResourceField: false,
    noDefaults: undefined,
    unpairedFrom: undefined,
    location: node && { node, above: undefined },
    self: node && root["x-kubernetes-validations"]?.length ? ownType(node, true) : undefined,
  };
}

function childType(parent: Scope["self"], { schema, keyword, key }: Subschema, node: Structural): Scope["self"] {
  if (parent === undefined) return schema["x-kubernetes-validations"]?.length ? ownType(node) : undefined;
  if (typeof parent === "string") return parent;
  if (keyword !== "properties") return parent.element ?? NO_ELEMENT_TYPE;
  return parent.fields?.get(escapeProperty(String(key)) ?? "") ?? ownType(node);
}

function stepTo({ keyword, key }: Subschema): SchemaStep {
  if (keyword === "properties") return { kind: "property", name: String(key) };
  return { kind: keyword === "items" ? "items" : "values" };
}

/** None for a branch of `anyOf` and the like. */
function nodeUnder(parent: Structural, { keyword, key }: Subschema): Structural | undefined {
  if (keyword === "properties") return parent.properties.get(String(key));
  if (keyword === "items") return parent.items;
  return keyword === "additionalProperties" ? parent.values : undefined;
}

function losesPairing(parent: DecodedSchema, { keyword }: Subschema): boolean {
  return keyword === "items" && parent["x-kubernetes-list-type"] !== "map";
}

/** A `x-kubernetes-map-type` that is unknown also hides the stored value from the fields. */
function hasUnknownMapType({ "x-kubernetes-map-type": mapType = "granular" }: DecodedSchema): boolean {
  return mapType !== "granular" && mapType !== "atomic";
}

export function childScope(scope: Scope, parent: DecodedSchema, parentPlace: FieldPointer, child: Subschema): Scope {
  const isField = child.keyword === "properties";
  const isResource = scope.isRoot || parent["x-kubernetes-embedded-resource"] === true;
  const entersResourceField = isField && isResource && isResourceField(String(child.key));
  let { noDefaults } = scope;
  if (entersResourceField && scope.isRoot) noDefaults = `in top-level ${child.key}`;
  if (child.keyword === "additionalProperties" && scope.inResourceField)
    noDefaults = "inside additionalProperties applying to object metadata";
  const isUnpaired = losesPairing(parent, child) || (isField && hasUnknownMapType(parent));
  const above = scope.location;
  const node = above && nodeUnder(above.node, child);
  return {
    isRoot: false,
    inResourceField: scope.inResourceField || entersResourceField,
    noDefaults,
    unpairedFrom: scope.unpairedFrom ?? (isUnpaired ? parentPlace : undefined),
    location: node && { node, above: { location: above, step: stepTo(child) } },
    self: node && childType(scope.self, child, node),
  };
}
