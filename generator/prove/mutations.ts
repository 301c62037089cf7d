import { type BinaryOperator, childrenOf, type Expr, type ExprOf, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { truncate } from "../common/wording.ts";

/** An expression with one small fault. Each keeps the types as they were, so that it still compiles. */
export interface Mutation {
  expr: Expr;
  /** Such as "`<=` as `>`". */
  change: string;
  /** The string that was dropped from a list, which is the first thing to try on the mutant. */
  dropped?: string | undefined;
}

const OPPOSITE: Partial<Record<BinaryOperator, BinaryOperator>> = {
  "==": "!=",
  "!=": "==",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
};
const OTHER_STRICTNESS: Partial<Record<BinaryOperator, BinaryOperator>> = {
  "<": "<=",
  "<=": "<",
  ">": ">=",
  ">=": ">",
};
const SLOPPIER_CALLS = new Map([
  ["startsWith", ["endsWith", "contains"]],
  ["endsWith", ["startsWith", "contains"]],
  ["contains", ["startsWith", "endsWith"]],
]);
const INT64_MAX = 2n ** 63n - 1n;
const MAX_SHOWN = 50;

function shown(expr: Expr): string {
  return `\`${truncate(printExpression(expr), MAX_SHOWN)}\``;
}

function rewritten(before: Expr, expr: Expr): Mutation {
  return { expr, change: `${shown(before)} as ${shown(expr)}` };
}

function swapped(expr: Expr, before: string, after: string): Mutation {
  return { expr, change: `\`${before}\` as \`${after}\`` };
}

function neighbours(bound: Expr): Expr[] {
  if (bound.kind !== "literal") return [];
  if (bound.type === "double") return [-1, 1].map((step) => ({ ...bound, value: bound.value + step }));
  if (bound.type !== "int" && bound.type !== "uint") return [];
  const lowest = bound.type === "uint" ? 0n : -INT64_MAX;
  return [bound.value - 1n, bound.value + 1n]
    .filter((value) => value >= lowest && value <= INT64_MAX)
    .map((value) => ({ ...bound, value }));
}

function ofComparison(expr: ExprOf<"binary">): Mutation[] {
  const { operator, offset, left, right } = expr;
  if (operator === "in") return [swapped({ kind: "unary", offset, operator: "!", operand: expr }, "in", "not in")];
  const opposite = OPPOSITE[operator];
  if (!opposite) return [];
  const changed: Expr[] = [{ ...expr, operator: opposite }];
  const strictness = OTHER_STRICTNESS[operator];
  if (strictness) {
    const moved = [
      ...neighbours(left).map((bound) => ({ ...expr, left: bound })),
      ...neighbours(right).map((bound) => ({ ...expr, right: bound })),
    ];
    changed.push(...(moved.length > 0 ? moved : [{ ...expr, operator: strictness }]));
  }
  return changed.map((mutant) => rewritten(expr, mutant));
}

function ofList(list: ExprOf<"list">): Mutation[] {
  return list.items.flatMap(({ value }, index) => {
    if (value.kind !== "literal") return [];
    const expr = { ...list, items: list.items.toSpliced(index, 1) };
    return { expr, change: `without ${shown(value)}`, dropped: value.type === "string" ? value.value : undefined };
  });
}

function ofNode(expr: Expr): Mutation[] {
  switch (expr.kind) {
    case "binary":
      return ofComparison(expr);
    case "list":
      return ofList(expr);
    case "logic": {
      const operator = expr.operator === "&&" ? "||" : "&&";
      return [swapped({ ...expr, operator }, expr.operator, operator)];
    }
    case "unary":
      return expr.operator === "!" ? [{ expr: expr.operand, change: `${shown(expr)} without its \`!\`` }] : [];
    case "call": {
      // `sets.contains` takes two arguments, and has no such relatives.
      const names = (expr.target && expr.args.length === 1 && SLOPPIER_CALLS.get(expr.name)) || [];
      return names.map((name) => swapped({ ...expr, name }, expr.name, name));
    }
    case "macro": {
      if (expr.name !== "all" && expr.name !== "exists") return [];
      const name = expr.name === "all" ? "exists" : "all";
      return [swapped({ ...expr, name }, expr.name, name)];
    }
    default:
      return [];
  }
}

/** Every way to drop one key, flip one operator or move one bound. */
export function mutationsOf(expr: Expr): Mutation[] {
  const below = childrenOf(expr).flatMap((child) =>
    mutationsOf(child).map((mutation) => ({
      ...mutation,
      expr: mapChildren(expr, (other) => (other === child ? mutation.expr : other)),
    })),
  );
  return [...ofNode(expr), ...below];
}
