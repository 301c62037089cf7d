import { childrenOf, type Expr } from "../cel/ast.ts";
import { resourceView } from "../crd/cel-types.ts";
import type { ParsedRule } from "../crd/rules.ts";
import type { Structural } from "../crd/structural.ts";
import type { ValidationRule } from "../crd/types.ts";
import { bodyScope, fieldReference, type Reference, referenceOf, type Scope } from "./references.ts";

/** A place that a rule depends on. Unless it is read `whole`, what lies under it does not count. */
export interface Read {
  reference: Reference;
  whole: boolean;
}

const LOOKS_AT_ENTRIES = new Set(["all", "exists", "exists_one", "existsOne"]);

/** Paths start with the name of the variable. */
export function ruleScope(rule: ValidationRule, node: Structural, isResource: boolean): Scope {
  const self = isResource ? resourceView(node) : node;
  return new Map([
    ["self", { node: self, path: ["self"] }],
    ["oldSelf", { node: self, path: ["oldSelf"], optional: rule.optionalOldSelf === true }],
  ]);
}

function collect(expr: Expr, scope: Scope, whole: boolean): Read[] {
  const reference = expr.kind === "has" ? fieldReference(expr, scope) : referenceOf(expr, scope);
  if (reference) return reference.constant ? [] : [{ reference, whole: whole && expr.kind !== "has" }];
  const isCount = expr.kind === "call" && (expr.name === "size" || expr.name === "hasValue");
  if (expr.kind !== "macro") return childrenOf(expr).flatMap((child) => collect(child, scope, !isCount));
  const inner = bodyScope(expr, scope);
  const isFollowed = LOOKS_AT_ENTRIES.has(expr.name) || (expr.name === "filter" && !whole);
  const range = collect(expr.target, scope, !(isFollowed && referenceOf(expr.target, scope)));
  return [...range, ...expr.args.flatMap((arg) => collect(arg, inner, true))];
}

/** All that a rule on a node reads. Where that cannot be told, it reads the whole of what it starts from. */
export function readsOf({ expr, written }: ParsedRule, node: Structural, isResource: boolean): Read[] {
  return expr
    ? collect(expr, ruleScope(written, node, isResource), true)
    : [{ reference: { node, path: ["self"] }, whole: true }];
}
