import { type Expr, mapChildren } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { escapeProperty } from "../crd/cel-names.ts";
import type { SchemaStep } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";

/** The expression must be canonical, so that no macro's variable hides `self` or is hidden by `entry`. */
function rebased(expr: Expr, place: (variable: string) => string): string {
  const replace = (part: Expr): Expr =>
    part.kind === "ident" && (part.name === "self" || part.name === "oldSelf")
      ? { ...part, name: place(part.name) }
      : mapChildren(part, replace);
  return printExpression(replace(expr));
}

/**
 * A child's rule as one of its parent. It says the same, except that it also judges a null in a list or map, which
 * the child's does not. None if the parent cannot pair the values that it compares.
 */
export function liftedRule({ canonical, usesOldSelf, written }: ParsedRule, step: SchemaStep): ParsedRule | undefined {
  if (!canonical || (usesOldSelf && (written.optionalOldSelf || step.kind !== "property"))) return undefined;
  if (step.kind !== "property") {
    const body = rebased(canonical, () => (step.kind === "items" ? "entry" : "self[entry]"));
    return new ParsedRule({ rule: `self.all(entry, ${body})` });
  }
  const field = escapeProperty(step.name);
  const guards = (usesOldSelf ? ["self", "oldSelf"] : ["self"]).map((variable) => `!has(${variable}.${field})`);
  const body = rebased(canonical, (variable) => `${variable}.${field}`);
  return field === undefined ? undefined : new ParsedRule({ rule: [...guards, `(${body})`].join(" || ") });
}
