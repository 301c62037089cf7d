import { type BinaryOperator, childrenOf, type Expr, type ExprOf, mapChildren, walkExpr } from "../cel/ast.ts";
import { isMembership, stringLiteral } from "../cel/membership.ts";
import { printExpression } from "../cel/print.ts";
import { groupBy } from "../common/group.ts";
import { truncate } from "../common/wording.ts";

/** An expression with one small fault. Each keeps the types as they were, so that it still compiles. */
export interface Mutation {
  /**
   * Given all the text that a case holds, a mutant that dropped a string keeps only those of its list that the case
   * could match. That gives the same result on the case, at a cost that does not grow with the list.
   */
  build(texts?: ReadonlySet<string>): Expr;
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
  return { build: () => expr, change: `${shown(before)} as ${shown(expr)}` };
}

function swapped(expr: Expr, before: string, after: string): Mutation {
  return { build: () => expr, change: `\`${before}\` as \`${after}\`` };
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

/** Whether an expression gives a part of the object as it stands, or else a macro's variable. */
function isPlainRead(expr: Expr): boolean {
  return expr.kind === "select" || expr.kind === "index" ? isPlainRead(expr.operand) : expr.kind === "ident";
}

/** The lists of strings that serve only to look up a text of the object. */
function lookupLists(rule: Expr): Set<Expr> {
  const lists = new Set<Expr>();
  let loopsOverMadeValues = false;
  walkExpr(rule, (expr) => {
    loopsOverMadeValues ||= expr.kind === "macro" && !isPlainRead(expr.target);
    if (!isMembership(expr)) return;
    if (isPlainRead(expr.left) && expr.right.items.every(({ value }) => stringLiteral(value) !== undefined))
      lists.add(expr.right);
  });
  return loopsOverMadeValues ? new Set() : lists;
}

function ofList(list: ExprOf<"list">, isLookup: boolean): Mutation[] {
  const byText = groupBy(list.items, ({ value }) => stringLiteral(value));
  return list.items.flatMap((item) => {
    if (item.value.kind !== "literal") return [];
    const build = (texts?: ReadonlySet<string>): Expr => {
      const items = isLookup && texts ? [...texts].flatMap((text) => byText.get(text) ?? []) : list.items;
      return { ...list, items: items.filter((other) => other !== item) };
    };
    return { build, change: `without ${shown(item.value)}`, dropped: stringLiteral(item.value) };
  });
}

function ofNode(expr: Expr): Mutation[] {
  switch (expr.kind) {
    case "binary":
      return ofComparison(expr);
    case "logic": {
      const operator = expr.operator === "&&" ? "||" : "&&";
      return [swapped({ ...expr, operator }, expr.operator, operator)];
    }
    case "unary":
      return expr.operator === "!" ? [{ build: () => expr.operand, change: `${shown(expr)} without its \`!\`` }] : [];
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
export function mutationsOf(expr: Expr, lookups: ReadonlySet<Expr> = lookupLists(expr)): Mutation[] {
  const below = childrenOf(expr).flatMap((child) =>
    mutationsOf(child, lookups).map(
      (mutation): Mutation => ({
        ...mutation,
        build: (texts) => mapChildren(expr, (other) => (other === child ? mutation.build(texts) : other)),
      }),
    ),
  );
  return [...(expr.kind === "list" ? ofList(expr, lookups.has(expr)) : ofNode(expr)), ...below];
}
