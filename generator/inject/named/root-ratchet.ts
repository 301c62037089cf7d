import { type Expr, mapChildren } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import type { Meaning, Write } from "../../config/rule-origin.ts";
import { ParsedRule } from "../../crd/rules.ts";
import type { ValidationRule } from "../../crd/types.ts";

function ofOldSelf(expr: Expr): Expr {
  return expr.kind === "ident" && expr.name === "self" ? { ...expr, name: "oldSelf" } : mapChildren(expr, ofOldSelf);
}

/**
 * The server excuses a rule only while its node is unchanged, and the root changes with every label and finalizer. So
 * a rule there becomes one for creates, and one for updates that excuses an object which already broke it. They are two
 * because an optional `oldSelf` has no schema, by which to read names and formats.
 */
export function ratchetedRules(rule: ValidationRule): ValidationRule[] {
  const expr = new ParsedRule(rule).expr as Expr;
  const either = (...terms: Expr[]): string => printExpression({ kind: "logic", offset: 0, operator: "||", terms });
  const isUpdate = new ParsedRule({ rule: "oldSelf.hasValue()" }).expr as Expr;
  return [
    { ...rule, optionalOldSelf: true, rule: either(isUpdate, expr) },
    { ...rule, rule: either(expr, { kind: "unary", offset: 0, operator: "!", operand: ofOldSelf(expr) }) },
  ];
}

/** The meaning with cases for the rule on updates: from a value that holds, and from the value itself. */
export function withUpdates<Given extends Meaning>(meaning: Given): Given {
  const holds = ({ value }: Write): boolean => meaning.holds({ value });
  return {
    ...meaning,
    cases() {
      const creates = meaning.cases();
      const good = creates.find(holds)?.value;
      const updates = creates.flatMap(({ value }) => [value, good ?? value].map((old) => ({ old, value })));
      return [...creates, ...updates];
    },
    holds: (write) => holds(write) || (write.old !== undefined && !holds({ value: write.old })),
  };
}
