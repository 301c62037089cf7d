import type { Expr } from "../cel/ast.ts";
import { parse, STORED } from "../cel/parse.ts";
import type { ValidationRule } from "./types.ts";

const parsedRules = /* @__PURE__ */ new WeakMap<ValidationRule, Expr | undefined>();

/** A rule's expression; none if it does not parse. */
export function expressionOf(rule: ValidationRule): Expr | undefined {
  if (!parsedRules.has(rule)) {
    const parsed = parse(rule.rule, STORED);
    parsedRules.set(rule, parsed.ok ? parsed.expr : undefined);
  }
  return parsedRules.get(rule);
}
