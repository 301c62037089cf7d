import type { Expr, ExprOf } from "./ast.ts";

/** `x in [literals]`: an allow-list, or under a `!` its opposite. */
export type Membership = ExprOf<"binary"> & { right: ExprOf<"list"> };

export function isMembership(expr: Expr): expr is Membership {
  if (expr.kind !== "binary" || expr.operator !== "in" || expr.right.kind !== "list") return false;
  return expr.right.items.every((item) => item.value.kind === "literal" && !item.optional);
}

export function stringLiteral(expr: Expr | undefined): string | undefined {
  return expr?.kind === "literal" && expr.type === "string" ? expr.value : undefined;
}

/** The keys of `variable in ["a", "b"]`; none for any other expression. */
export function keysListed(expr: Expr, variable: string | undefined): string[] | undefined {
  if (!isMembership(expr) || expr.left.kind !== "ident" || expr.left.name !== variable) return undefined;
  const keys = expr.right.items.map(({ value }) => stringLiteral(value));
  return keys.every((key) => key !== undefined) ? keys : undefined;
}
