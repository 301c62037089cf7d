import { sharedStructuralOf, TYPES } from "../../../crd/structural.ts";
import { append, forbidden, internalError, invalid, notSupported } from "../../causes.ts";
import type { FieldPointer } from "../../field-pointer.ts";
import type { CrdCause, LocatedCause } from "../../types.ts";
import type { CostedExpression } from "../cost/estimate.ts";
import { coded } from "../crd-causes.ts";
import { type DecodedSchema, isFilled } from "../decoded.ts";
import type { Terms } from "../terms.ts";
import { checkMergeTypes } from "./list-types.ts";
import { checkRuleFields, compileRule } from "./rules.ts";
import { childScope, rootScope, type Scope } from "./scope.ts";
import { placeOf, subschemas } from "./subschemas.ts";
import { checkForeignKeywords } from "./unsupported.ts";

const RULES = "x-kubernetes-validations";

interface Walk {
  terms: Terms;
  /** Any of these, at a node or under it, keeps that node's rules from being compiled. */
  ofKeywords: CrdCause[];
  ofCompiler: CrdCause[];
  expressions: CostedExpression[];
}

/** Checks the keywords of every node and, if `compiles`, compiles the rules. */
export function checkNodes(
  root: DecodedSchema,
  pointer: FieldPointer,
  compiles: boolean,
  terms: Terms,
): { causes: CrdCause[]; expressions: CostedExpression[] } {
  const walk: Walk = { terms, ofKeywords: [], ofCompiler: [], expressions: [] };
  visit(root, pointer, rootScope(root, compiles ? sharedStructuralOf(root, terms.kubernetes) : undefined), walk);
  return { causes: [...walk.ofKeywords, ...walk.ofCompiler], expressions: walk.expressions };
}

function visit(schema: DecodedSchema, pointer: FieldPointer, scope: Scope, walk: Walk): void {
  const before = walk.ofKeywords.length;
  append(walk.ofKeywords, coded("invalid-schema", checkOwnKeywords(schema, pointer, scope, walk.terms)));
  if (schema.default !== undefined && scope.noDefaults) {
    append(
      walk.ofKeywords,
      coded("invalid-default", [forbidden(pointer.child("default"), `must not be set ${scope.noDefaults}`)]),
    );
  }
  for (const child of subschemas(schema)) {
    if (child.keyword === "patternProperties" || child.keyword === "additionalItems") continue;
    visit(child.schema, placeOf(child, pointer), childScope(scope, schema, pointer, child), walk);
  }
  if (!schema[RULES]?.length) return;
  const rulesPlace = pointer.child(RULES);
  const causes = schema[RULES].flatMap((rule, index) =>
    checkRuleFields(rule, schema, rulesPlace.entry(index), walk.terms.kubernetes),
  );
  append(walk.ofKeywords, coded("invalid-rule", causes));
  if (walk.ofKeywords.length === before) compileRules(schema, rulesPlace, scope, walk);
}

function compileRules(
  schema: DecodedSchema,
  pointer: FieldPointer,
  { self, location, unpairedFrom }: Scope,
  walk: Walk,
): void {
  if (!self || !location) return;
  if (typeof self === "string") {
    append(walk.ofCompiler, coded("rule-compile", [internalError(pointer, self)]));
    return;
  }
  for (const [index, rule] of (schema[RULES] ?? []).entries()) {
    const { causes, expressions } = compileRule(rule, pointer.entry(index), {
      self,
      location,
      unpairedFrom,
      terms: walk.terms,
    });
    append(walk.ofCompiler, causes);
    append(walk.expressions, expressions);
  }
}

export function hasUnknownType({ type }: DecodedSchema): boolean {
  return type !== undefined && !TYPES.includes(type);
}

function checkOwnKeywords(schema: DecodedSchema, pointer: FieldPointer, scope: Scope, terms: Terms): LocatedCause[] {
  const causes: LocatedCause[] = [];
  const forbid = (keyword: keyof DecodedSchema, detail: string): void => {
    causes.push(forbidden(pointer.child(keyword), detail));
  };
  const { type, items, properties, additionalProperties = true } = schema;
  if (hasUnknownType(schema) && !terms.waived.has("knownTypes"))
    causes.push(notSupported(pointer.child("type"), type, TYPES));
  if (type === "null") forbid("type", "type cannot be set to null, use nullable as an alternative");
  checkForeignKeywords(schema, pointer, causes);
  if (Array.isArray(items) && items.length > 0) forbid("items", "items must be a schema object and not an array");
  if (scope.inResourceField && schema["x-kubernetes-embedded-resource"]) {
    forbid("x-kubernetes-embedded-resource", "must not be used inside of resource meta");
  }
  if (schema.uniqueItems)
    forbid("uniqueItems", "uniqueItems cannot be set to true since the runtime complexity becomes quadratic");
  if (isFilled(properties) && additionalProperties !== true)
    forbid("additionalProperties", "additionalProperties and properties are mutual exclusive");
  if (schema["x-kubernetes-preserve-unknown-fields"] === false) {
    causes.push(invalid(pointer.child("x-kubernetes-preserve-unknown-fields"), false, "must be true or undefined"));
  }
  checkMergeTypes(schema, pointer, causes, terms);
  return causes;
}
