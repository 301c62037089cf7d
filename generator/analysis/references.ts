import type { Expr, ExprOf } from "../cel/ast.ts";
import type { Json, JsonPath } from "../common/json.ts";
import { unescapeProperty } from "../crd/cel-names.ts";
import { viewOf } from "../crd/documents.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import { literalValue } from "./clues.ts";

/** What a name or a chain of selections in a rule stands for. */
export interface Reference {
  node: Structural;
  path: JsonPath;
  /** The place that it was selected from; none for a variable. */
  parent?: Reference | undefined;
  /** Whether the expression is an optional, as after `.?`. */
  optional?: boolean;
  /** For a variable that is not part of the object, such as a map's key: its value, if it has one. */
  constant?: { value: Json | undefined };
}

/** A variable that is bound to nothing hides an outer one of that name. */
export type Scope = ReadonlyMap<string, Reference | undefined>;

const KEY_SCHEMA = { type: "string" };
const INDEX_SCHEMA = { type: "integer" };

export function constantReference(value: string | number): Reference {
  return { node: structuralOf(typeof value === "string" ? KEY_SCHEMA : INDEX_SCHEMA), path: [], constant: { value } };
}

function stepInto(parent: Reference | undefined, step: Json | undefined, optional: boolean): Reference | undefined {
  if (!parent || (typeof step !== "string" && typeof step !== "number")) return undefined;
  const view = viewOf(parent.node);
  const node = typeof step === "number" ? view.items : (view.properties.get(step) ?? view.values);
  if (!node || (typeof step === "number" && !(Number.isInteger(step) && step >= 0))) return undefined;
  const constant = parent.constant && { constant: { value: undefined } };
  return { node, path: [...parent.path, step], parent, optional: optional || parent.optional === true, ...constant };
}

/** The field that `operand.field` or `has(operand.field)` names. */
export function fieldReference(expr: ExprOf<"select" | "has">, scope: Scope): Reference | undefined {
  const parent = referenceOf(expr.operand, scope);
  const name = parent?.node.values ? expr.field : unescapeProperty(expr.field);
  return stepInto(parent, name, expr.kind === "select" && expr.optional);
}

export function referenceOf(expr: Expr, scope: Scope): Reference | undefined {
  if (expr.kind === "ident") return scope.get(expr.name);
  if (expr.kind === "select") return fieldReference(expr, scope);
  if (expr.kind === "index") {
    const step = literalValue(expr.index) ?? referenceOf(expr.index, scope)?.constant?.value;
    return stepInto(referenceOf(expr.operand, scope), step, expr.optional);
  }
  if (expr.kind !== "call" || expr.name !== "value" || !expr.target) return undefined;
  const reference = referenceOf(expr.target, scope);
  return reference?.optional ? { ...reference, optional: false } : undefined;
}

/** The scope of a macro's body while it looks at one item or key of `range`, or at nothing that is known. */
export function macroScope(macro: ExprOf<"macro">, scope: Scope, range?: Reference, step?: string | number): Scope {
  const inner = new Map(scope);
  const entry = stepInto(range, step, false);
  const value = entry && { ...entry, parent: undefined, optional: false };
  const key = entry && step !== undefined ? constantReference(step) : undefined;
  const places = macro.variables.length === 1 && typeof step === "number" ? [value] : [key, value];
  for (const [index, name] of macro.variables.entries()) inner.set(name, places[index]);
  return inner;
}

/** The scope of a macro's body for any one of its items or keys, or for an optional's value. */
export function bodyScope(macro: ExprOf<"macro">, scope: Scope): Scope {
  const range = rangeOf(macro.target, scope);
  if (macro.name !== "optMap" && macro.name !== "optFlatMap") {
    return macroScope(macro, scope, range, range?.node.items ? 0 : "");
  }
  return new Map(scope).set(macro.variables[0] as string, range && { node: range.node, path: range.path });
}

/** Filtering and a fallback leave the kind of the items as it was. */
function rangeOf(target: Expr, scope: Scope): Reference | undefined {
  if (target.kind === "conditional" && target.ifFalse.kind === "list" && target.ifFalse.items.length === 0)
    return rangeOf(target.ifTrue, scope);
  const isSubset = target.kind === "macro" && target.name === "filter";
  const isDefaulted = target.kind === "call" && target.name === "orValue";
  return (isSubset || isDefaulted) && target.target ? rangeOf(target.target, scope) : referenceOf(target, scope);
}

/** Whether a field is there whenever the object that holds it is. */
export function isAlwaysSet({ parent, path, node }: Reference): boolean {
  const name = path.at(-1);
  if (!parent || typeof name !== "string" || !viewOf(parent.node).properties.has(name)) return false;
  return node.default !== undefined || parent.node.required.includes(name);
}

/** The node of a place, and those that it was selected from. */
export function nodesOf(reference: Reference | undefined): Structural[] {
  return reference ? [reference.node, ...nodesOf(reference.parent)] : [];
}
