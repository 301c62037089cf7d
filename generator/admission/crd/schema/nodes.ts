import { append, forbidden, internalError, invalid, notSupported } from "../../causes.ts";
import type { Place } from "../../place.ts";
import type { CrdProblem, LocatedCause } from "../../types.ts";
import type { CostedExpression } from "../cost/estimate.ts";
import { type DecodedSchema, isFilled } from "../decoded.ts";
import { coded } from "../problem.ts";
import { checkMergeTypes } from "./list-types.ts";
import { checkRuleFields, compileRule } from "./rules.ts";
import { childScope, rootScope, type Scope } from "./scope.ts";
import { placeOf, subschemas } from "./subschemas.ts";
import { checkForeignKeywords } from "./unsupported.ts";

const TYPES = ["array", "boolean", "integer", "number", "object", "string"];
const RULES = "x-kubernetes-validations";

interface Walk {
  minor: number;
  /** Any of these, at a node or under it, keeps that node's rules from being compiled. */
  ofKeywords: CrdProblem[];
  ofCompiler: CrdProblem[];
  expressions: CostedExpression[];
}

/** Checks the keywords of every node and, if `compiles`, compiles the rules. */
export function checkNodes(
  root: DecodedSchema,
  place: Place,
  compiles: boolean,
  minor: number,
): { problems: CrdProblem[]; expressions: CostedExpression[] } {
  const walk: Walk = { minor, ofKeywords: [], ofCompiler: [], expressions: [] };
  visit(root, place, rootScope(root, compiles), walk);
  return { problems: [...walk.ofKeywords, ...walk.ofCompiler], expressions: walk.expressions };
}

function visit(schema: DecodedSchema, place: Place, scope: Scope, walk: Walk): void {
  const before = walk.ofKeywords.length;
  append(walk.ofKeywords, coded("invalid-schema", checkOwnKeywords(schema, place, scope)));
  if (schema.default !== undefined && scope.noDefaults) {
    append(
      walk.ofKeywords,
      coded("invalid-default", [forbidden(place.child("default"), `must not be set ${scope.noDefaults}`)]),
    );
  }
  for (const child of subschemas(schema)) {
    if (child.keyword === "patternProperties" || child.keyword === "additionalItems") continue;
    visit(child.schema, placeOf(child, place), childScope(scope, schema, place, child), walk);
  }
  if (!schema[RULES]?.length) return;
  const rulesPlace = place.child(RULES);
  const causes = schema[RULES].flatMap((rule, index) =>
    checkRuleFields(rule, schema, rulesPlace.entry(index), walk.minor),
  );
  append(walk.ofKeywords, coded("invalid-rule", causes));
  if (walk.ofKeywords.length === before) compileRules(schema, rulesPlace, scope, walk);
}

function compileRules(schema: DecodedSchema, place: Place, { self, location, unpairedFrom }: Scope, walk: Walk): void {
  if (!self || !location) return;
  if (typeof self === "string") {
    append(walk.ofCompiler, coded("rule-compile", [internalError(place, self)]));
    return;
  }
  for (const [index, rule] of (schema[RULES] ?? []).entries()) {
    const { problems, expressions } = compileRule(rule, place.entry(index), {
      self,
      location,
      unpairedFrom,
      minor: walk.minor,
    });
    append(walk.ofCompiler, problems);
    append(walk.expressions, expressions);
  }
}

function checkOwnKeywords(schema: DecodedSchema, place: Place, scope: Scope): LocatedCause[] {
  const causes: LocatedCause[] = [];
  const forbid = (keyword: keyof DecodedSchema, detail: string): void => {
    causes.push(forbidden(place.child(keyword), detail));
  };
  const { type, items, properties, additionalProperties = true } = schema;
  if (type && !TYPES.includes(type)) causes.push(notSupported(place.child("type"), type, TYPES));
  if (type === "null") forbid("type", "type cannot be set to null, use nullable as an alternative");
  checkForeignKeywords(schema, place, causes);
  if (Array.isArray(items) && items.length > 0) forbid("items", "items must be a schema object and not an array");
  if (scope.inResourceField && schema["x-kubernetes-embedded-resource"]) {
    forbid("x-kubernetes-embedded-resource", "must not be used inside of resource meta");
  }
  if (schema.uniqueItems)
    forbid("uniqueItems", "uniqueItems cannot be set to true since the runtime complexity becomes quadratic");
  if (isFilled(properties) && additionalProperties !== true)
    forbid("additionalProperties", "additionalProperties and properties are mutual exclusive");
  if (schema["x-kubernetes-preserve-unknown-fields"] === false) {
    causes.push(invalid(place.child("x-kubernetes-preserve-unknown-fields"), false, "must be true or undefined"));
  }
  checkMergeTypes(schema, place, causes);
  return causes;
}
