import { judgeValue } from "../admission/index.ts";
import { cluesIn, joinClues, valueClues } from "../analysis/clues.ts";
import { fieldReference, macroScope, type Reference, referenceOf, type Scope } from "../analysis/references.ts";
import { type Expr, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { type Json, type JsonObject, stringifyJson } from "../common/json.ts";
import { viewOf } from "../crd/documents.ts";
import { samePath } from "../crd/path.ts";
import { derived, type Structural } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { type FieldGoal, type Plan, present, type Reader } from "./field-goals.ts";

const SELF: Expr = { kind: "ident", offset: 0, name: "self" };

/** A node's types and defaults, without anything that would refuse a value. */
export function bareSchema(node: Structural): Schema {
  return derived(node, stripped);
}

function stripped(node: Structural): Schema {
  const { properties, items, values } = viewOf(node);
  return {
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
}

/** Rewrites an expression so that each place that it reads is a field of `self`, and lists those places. */
function isolate(expr: Expr, scope: Scope, inputs: Input[]): Expr {
  const reference = expr.kind === "has" ? fieldReference(expr, scope) : referenceOf(expr, scope);
  if (reference) {
    const isSame = (other: Input): boolean =>
      other.reference.constant === reference.constant && samePath(other.reference.path, reference.path);
    const input = inputs.find(isSame) ?? { reference, name: `v${inputs.length}`, needed: true };
    if (!inputs.includes(input)) inputs.push(input);
    input.needed &&= expr.kind !== "has" && !reference.optional;
    const field = { offset: 0, operand: SELF, field: input.name };
    return expr.kind === "has"
      ? { kind: "has", ...field }
      : { kind: "select", ...field, optional: reference.optional === true };
  }
  const inner = expr.kind === "macro" ? macroScope(expr, scope) : scope;
  return mapChildren(expr, (child) =>
    isolate(child, "target" in expr && child === expr.target ? scope : inner, inputs),
  );
}

interface Input {
  reference: Reference;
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
  options: VersionOptions,
): Plan[] {
  const inputs: Input[] = [];
  const text = printExpression(isolate(expr, scope, inputs));
  const properties = Object.fromEntries(inputs.map(({ name, reference }) => [name, bareSchema(reference.node)]));
  const probe: Schema = { type: "object", properties, "x-kubernetes-validations": [{ rule: `(${text}) == ${truth}` }] };
  const test = (valueAt: (reference: Reference) => Json | undefined): boolean => {
    const values: JsonObject = {};
    for (const { name, reference } of inputs) {
      const value = reference.constant ? reference.constant.value : valueAt(reference);
      if (value !== undefined) values[name] = value;
    }
    return judgeValue(probe, values, options).length === 0;
  };
  const variable = inputs.filter(({ reference }) => !reference.constant);
  if (variable.length === 0) return test(({ path }) => read(path)) ? [[]] : [];
  const claim = {
    text: text + stringifyJson(inputs.map(({ reference }) => reference.constant ?? reference.path)),
    truth,
  };
  return variable.map((input) => {
    const others = inputs.filter((other) => other !== input).map(({ reference }) => reference);
    const fieldGoal: FieldGoal = {
      path: input.reference.path,
      presence: input.needed || undefined,
      claim,
      dependsOn: others.map(({ path }) => path),
      holds: (value, current) => test((reference) => (reference === input.reference ? value : current(reference.path))),
      clues: (current) =>
        joinClues([valueClues(...others.flatMap((reference) => valuesNear(reference, current))), cluesIn(expr)]),
    };
    return [
      ...variable.filter((other) => other !== input && other.needed).map(({ reference }) => present(reference.path)),
      fieldGoal,
    ];
  });
}

/** What another operand might be compared by: itself, its items or keys, or its size. */
function valuesNear(reference: Reference, read: Reader): Json[] {
  const value = reference.constant ? reference.constant.value : read(reference.path);
  if (value === undefined) return [];
  if (typeof value !== "object" || value === null) return [value];
  const parts = Array.isArray(value) ? value : Object.keys(value);
  return [value, ...parts, parts.length];
}
