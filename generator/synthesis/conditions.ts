import { type ClusterOptions, judgeValue } from "../admission/index.ts";
import { type Expr, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { type Json, type JsonObject, stringifyJson } from "../common/json.ts";
import type { Structural } from "../schema/structural.ts";
import type { Schema } from "../schema/types.ts";
import { cluesIn, joinClues, valueClues } from "./clues.ts";
import { samePath, viewOf } from "./documents.ts";
import { fieldPlace, macroScope, type Place, placeOf, type Scope } from "./places.ts";
import { type Plan, present, type Reader, type Wish } from "./wishes.ts";

const SELF: Expr = { kind: "ident", offset: 0, name: "self" };
const bareSchemas = /* @__PURE__ */ new WeakMap<Structural, Schema>();

/** A node's types and defaults, without anything that would refuse a value. */
export function bareSchema(node: Structural): Schema {
  let schema = bareSchemas.get(node);
  if (!schema) {
    const { properties, items, values } = viewOf(node);
    schema = {
      ...(node.type && { type: node.type }),
      ...(node.default !== undefined && { default: node.default }),
      ...(items && { items: bareSchema(items) }),
      ...(values && { additionalProperties: bareSchema(values) }),
      ...(properties.size > 0 && {
        properties: Object.fromEntries(Array.from(properties, ([name, child]) => [name, bareSchema(child)])),
      }),
      format: node.format,
      nullable: node.nullable,
      "x-kubernetes-int-or-string": node.intOrString,
      "x-kubernetes-preserve-unknown-fields": node.preservesUnknown,
    };
    bareSchemas.set(node, schema);
  }
  return schema;
}

/** Rewrites an expression so that each place that it reads is a field of `self`, and lists those places. */
function isolate(expr: Expr, scope: Scope, inputs: Input[]): Expr {
  const place = expr.kind === "has" ? fieldPlace(expr, scope) : placeOf(expr, scope);
  if (place) {
    const isSame = (other: Input): boolean =>
      other.place.constant === place.constant && samePath(other.place.path, place.path);
    const input = inputs.find(isSame) ?? { place, name: `v${inputs.length}`, needed: true };
    if (!inputs.includes(input)) inputs.push(input);
    input.needed &&= expr.kind !== "has" && !place.optional;
    const field = { offset: 0, operand: SELF, field: input.name };
    return expr.kind === "has"
      ? { kind: "has", ...field }
      : { kind: "select", ...field, optional: place.optional === true };
  }
  const inner = expr.kind === "macro" ? macroScope(expr, scope) : scope;
  return mapChildren(expr, (child) =>
    isolate(child, "target" in expr && child === expr.target ? scope : inner, inputs),
  );
}

interface Input {
  place: Place;
  name: string;
  /** Whether the expression fails without a value there. */
  needed: boolean;
}

/**
 * Plans that give a condition some truth, whatever its operators: the validator runs it on the places that it reads,
 * and each plan changes one of them.
 */
export function conditionPlans(
  expr: Expr,
  truth: boolean,
  scope: Scope,
  read: Reader,
  options: ClusterOptions,
): Plan[] {
  const inputs: Input[] = [];
  const text = printExpression(isolate(expr, scope, inputs));
  const properties = Object.fromEntries(inputs.map(({ name, place }) => [name, bareSchema(place.node)]));
  const probe: Schema = { type: "object", properties, "x-kubernetes-validations": [{ rule: `(${text}) == ${truth}` }] };
  const test = (valueAt: (place: Place) => Json | undefined): boolean => {
    const values: JsonObject = {};
    for (const { name, place } of inputs) {
      const value = place.constant ? place.constant.value : valueAt(place);
      if (value !== undefined) values[name] = value;
    }
    return judgeValue(probe, values, options).length === 0;
  };
  const variable = inputs.filter(({ place }) => !place.constant);
  if (variable.length === 0) return test(({ path }) => read(path)) ? [[]] : [];
  const claim = { text: text + stringifyJson(inputs.map(({ place }) => place.constant ?? place.path)), truth };
  return variable.map((input) => {
    const others = inputs.filter((other) => other !== input).map(({ place }) => place);
    const wish: Wish = {
      path: input.place.path,
      presence: input.needed || undefined,
      claim,
      dependsOn: others.map(({ path }) => path),
      holds: (value, current) => test((place) => (place === input.place ? value : current(place.path))),
      clues: (current) =>
        joinClues([valueClues(...others.flatMap((place) => valuesNear(place, current))), cluesIn(expr)]),
    };
    return [
      ...variable.filter((other) => other !== input && other.needed).map(({ place }) => present(place.path)),
      wish,
    ];
  });
}

/** What another operand might be compared by: itself, its items or keys, or its size. */
function valuesNear(place: Place, read: Reader): Json[] {
  const value = place.constant ? place.constant.value : read(place.path);
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null) return [value];
  const parts = Array.isArray(value) ? value : Object.keys(value);
  return [value, ...parts, parts.length];
}
