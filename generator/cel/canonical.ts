import { compareText } from "../common/json.ts";
import { type Expr, mapChildren } from "./ast.ts";
import { isMembership } from "./membership.ts";
import { printExpression } from "./print.ts";

function sortedOnce(exprs: readonly Expr[]): Expr[] {
  const byText = new Map(exprs.map((expr) => [printExpression(expr), expr]));
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, expr]) => expr);
}

function normalise(expr: Expr, names: ReadonlyMap<string, string>, depth: number): Expr {
  if (expr.kind === "ident") return { ...expr, name: names.get(expr.name) ?? expr.name };
  if (expr.kind === "macro") {
    const variables = expr.variables.map((_, index) => `_${depth}_${index}`);
    const inner = new Map([
      ...names,
      ...expr.variables.map((name, index) => [name, variables[index] as string] as const),
    ]);
    const args = expr.args.map((arg) => normalise(arg, inner, depth + 1));
    return { ...expr, target: normalise(expr.target, names, depth), variables, args };
  }
  const node = mapChildren(expr, (child) => normalise(child, names, depth));
  if (isMembership(node)) {
    const items = sortedOnce(node.right.items.map((item) => item.value)).map((value) => ({ value, optional: false }));
    return { ...node, right: { ...node.right, items } };
  }
  if (node.kind === "logic") {
    // CEL's && and || give the same result in any order, errors included.
    const flat = node.terms.flatMap((term) =>
      term.kind === "logic" && term.operator === node.operator ? term.terms : term,
    );
    const terms = sortedOnce(flat);
    return terms.length === 1 ? (terms[0] as Expr) : { ...node, terms };
  }
  if (node.kind === "call" && node.name === "size" && !node.target && node.args.length === 1) {
    return { ...node, target: node.args[0] as Expr, args: [] };
  }
  return node;
}

/** An expression without what does not count: the order and repeats of keys and terms, and variable names. */
export function canonical(expr: Expr): Expr {
  return normalise(expr, new Map(), 0);
}
