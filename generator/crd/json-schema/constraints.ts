import { type Json, type JsonObject, setOwn } from "../../common/json.ts";
import { isNumber } from "../../kube/numbers.ts";
import { HAS_DEFAULTS, type Structural, structuralOf } from "../structural.ts";
import { portablePattern } from "./pattern.ts";

/**
 * JSON Schema keywords that pass whatever the server passes. It judges a value after it has dropped nulls and filled in
 * defaults, and an editor sees it before. Where they also pass more, `isExact` is false, and they must not be negated.
 */
interface Constraints {
  json: JsonObject;
  isExact: boolean;
}

const NOT_NULL = { not: { type: "null" } };

/** A null that the server drops is no key to it, so keywords that count or name keys hold only if there is none. */
export function unlessSomeNull(keywords: JsonObject): JsonObject {
  // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword.
  return { if: { additionalProperties: NOT_NULL }, then: keywords };
}

export function addAll(json: JsonObject, ...schemas: Json[]): void {
  if (schemas.length > 0) json.allOf = [...((json.allOf as Json[] | undefined) ?? []), ...schemas];
}

/** The server first converts a value to each member's type, so that 1.5 matches 1, and 97 matches "a". */
function matchesOnlyItself(member: Json, { type, intOrString }: Structural): boolean {
  if (typeof member === "string") return type === "string" || [...member].length !== 1;
  if (isNumber(member)) return type === "integer" || intOrString || !Number.isInteger(Number(member));
  return typeof member !== "object" || member === null;
}

function addBounds(node: Structural, owner: Structural, result: Constraints): void {
  const { json } = result;
  const { minimum, maximum, multipleOf } = node;
  const limits = [
    [node.exclusiveMinimum ? "exclusiveMinimum" : "minimum", minimum, Math.min],
    [node.exclusiveMaximum ? "exclusiveMaximum" : "maximum", maximum, Math.max],
  ] as const;
  for (const [keyword, bound, looser] of limits) {
    if (bound === undefined) continue;
    // An integer meets a bound that is cut to an integer.
    json[keyword] = looser(bound, Math.trunc(bound)) || 0;
    result.isExact &&= Number.isSafeInteger(bound);
  }
  if (multipleOf === undefined) return;
  if (owner.type === "integer" && Number.isSafeInteger(multipleOf) && multipleOf > 0) json.multipleOf = multipleOf;
  else result.isExact = false;
}

function addSizes(node: Structural, owner: Structural, result: Constraints): void {
  const { json } = result;
  for (const keyword of ["minLength", "maxLength", "minItems", "maxItems"] as const) {
    const size = node[keyword];
    if (size !== undefined) json[keyword] = Math.max(Number(size), 0);
  }
  const { minProperties, maxProperties } = node;
  const fewest =
    Number(minProperties ?? 0) - [...owner.properties.values()].filter((field) => field.default !== undefined).length;
  if (fewest > 0) json.minProperties = fewest;
  if (maxProperties !== undefined) addAll(json, unlessSomeNull({ maxProperties: Math.max(Number(maxProperties), 0) }));
  result.isExact &&= minProperties === undefined && maxProperties === undefined;
}

function addBranches(node: Structural, owner: Structural, result: Constraints): void {
  const [allOf, anyOf, oneOf, not] = [node.allOf, node.anyOf, node.oneOf, node.not ? [node.not] : []].map((branches) =>
    branches.map((branch) => branchOf(branch, owner)),
  ) as [Constraints[], Constraints[], Constraints[], Constraints[]];
  const areExact = (branches: Constraints[]): boolean => branches.every(({ isExact }) => isExact);
  const jsons = (branches: Constraints[]): Json[] => branches.map(({ json }) => json);
  const all = [
    ...jsons(allOf),
    ...(anyOf.length > 0 ? [{ anyOf: jsons(anyOf) }] : []),
    ...(oneOf.length > 0 ? [{ [areExact(oneOf) ? "oneOf" : "anyOf"]: jsons(oneOf) }] : []),
    ...(areExact(not) ? jsons(not).map((json) => ({ not: json })) : []),
  ];
  // A null meets no branch.
  if (all.length > 0)
    addAll(result.json, { if: { type: "null" }, else: all.length > 1 ? { allOf: all } : (all[0] as Json) });
  result.isExact &&= areExact([...allOf, ...anyOf, ...oneOf, ...not]);
}

/** The fields that must be written: those required that no default supplies. */
export function writtenFields(node: Structural, owner: Structural): string[] {
  return [...new Set(node.required)].filter((name) => owner.properties.get(name)?.default === undefined);
}

/** What `node` demands of the value itself. `owner` is the node that gives the value its type: for a branch, another. */
export function constraintsOf(node: Structural, owner: Structural): Constraints {
  const result: Constraints = { json: {}, isExact: node.format === "" };
  if (node.enum.every((member) => matchesOnlyItself(member, owner))) {
    if (node.enum.length > 0) result.json.enum = [...new Set(node.enum)];
  } else {
    result.isExact = false;
  }
  const pattern = node.pattern && portablePattern(node.pattern);
  if (pattern) result.json.pattern = pattern;
  result.isExact &&= pattern !== undefined;
  addBounds(node, owner, result);
  addSizes(node, owner, result);
  addBranches(node, owner, result);
  return result;
}

export function allowNull(json: JsonObject): JsonObject {
  const { type, enum: members } = json;
  return {
    ...json,
    ...(type !== undefined && { type: [type, "null"].flat() }),
    ...(Array.isArray(members) && { enum: [...new Set([...members, null])] }),
  };
}

function branchOf(branch: Structural, owner: Structural): Constraints {
  const result = constraintsOf(branch, owner);
  const { json } = result;
  const below = (child: Structural, declared: Structural | undefined): JsonObject => {
    const inner = branchOf(child, declared ?? structuralOf(undefined));
    result.isExact &&=
      inner.isExact && declared !== undefined && !declared.nullable && !(declared.contents & HAS_DEFAULTS);
    return allowNull(inner.json);
  };
  if (branch.type) json.type = branch.type;
  if (branch.items) json.items = below(branch.items, owner.items);
  result.isExact &&= branch.allowsOtherKeys === undefined;
  const properties: JsonObject = {};
  for (const [name, child] of branch.properties)
    setOwn(properties, name, below(child, owner.properties.get(name) ?? owner.values));
  const required = writtenFields(branch, owner);
  if (Object.keys(properties).length > 0) json.properties = properties;
  if (required.length > 0) json.required = required;
  const dropsNull = required.filter((name) => {
    const field = owner.properties.get(name) ?? owner.values;
    return field && !field.nullable && field.default === undefined;
  });
  if (dropsNull.length > 0) addAll(json, { properties: Object.fromEntries(dropsNull.map((name) => [name, NOT_NULL])) });
  return result;
}
