import { isObject, type Json, type JsonPath } from "../common/json.ts";
import { hasTransitionRules, rulesOn } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";

/** One place in three versions: that of a dump, that of a request, and the one in storage. */
type Nodes = readonly [dumped: Structural, asked: Structural, stored: Structural];

export interface Exposure {
  /** Whether the request keeps old values that it does not name, as an apply does. */
  merges: boolean;
  /** False if the object is known to have no field of this name. */
  mayHave(name: string): boolean;
}

/** Stands for the keys that no schema names. */
const ANY_KEY = "*";

const childOf = (node: Structural, name: string): Structural | undefined => node.properties.get(name) ?? node.values;
const keeps = (node: Structural, name: string): boolean =>
  node.preservesUnknown || node.allowsOtherKeys === true || node.properties.has(name);

/** Whether a node's own checks could answer otherwise for another old value under it. */
function heedsOld(node: Structural, { merges }: Exposure): boolean {
  if (!merges) return rulesOn(node).some((rule) => rule.usesOldSelf);
  const { rules, allOf, anyOf, oneOf, not, maxProperties } = node;
  return [rules, allOf, anyOf, oneOf].some(({ length }) => length > 0) || (not ?? maxProperties) !== undefined;
}

/** A field that storage may hold and a dump's version cannot show, if a request's verdict may depend on it. */
export function findHiddenField(value: Json, nodes: Nodes, exposure: Exposure, isHeeded = false): JsonPath | undefined {
  const [dumped, asked, stored] = nodes;
  const matters = isHeeded || heedsOld(asked, exposure);
  const isHidden = (name: string): boolean => !keeps(dumped, name) && keeps(asked, name) && keeps(stored, name);
  for (const name of isObject(value) ? [...asked.properties.keys(), ...stored.properties.keys(), ANY_KEY] : []) {
    if (!isHidden(name) || Object.hasOwn(value as object, name)) continue;
    const node = childOf(asked, name);
    // An apply's defaults have no owner.
    const mayBeThere = name === ANY_KEY || node?.default !== undefined || exposure.mayHave(name);
    if (mayBeThere && (matters || (node && hasTransitionRules(node)))) return [name];
  }
  for (const [step, inner] of Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : []) {
    const below = nodes.map((node) => (typeof step === "number" ? node.items : childOf(node, step)));
    const path = below.every(Boolean) && findHiddenField(inner, below as unknown as Nodes, exposure, matters);
    if (path) return [step, ...path];
  }
  return undefined;
}
