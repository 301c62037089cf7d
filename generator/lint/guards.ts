import { literalValue } from "../analysis/clues.ts";
import { ByTruth } from "../analysis/truths.ts";
import type { Expr, ExprOf } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";

/** Names of fields that are known to be set, such as `self.a.b`, and pairs `a=b` that are set or unset together. */
export type Guards = ReadonlySet<string>;

/** One name for a field, however it is reached: `self.?a` and `self["a"]` are both `self.a`. */
export function fieldName(expr: Expr): string {
  if (expr.kind === "select" || expr.kind === "has") return `${fieldName(expr.operand)}.${expr.field}`;
  if (expr.kind === "index")
    return `${fieldName(expr.operand)}.${literalValue(expr.index) ?? printExpression(expr.index)}`;
  if (expr.kind === "call" && expr.name === "value" && expr.target) return fieldName(expr.target);
  return printExpression(expr);
}

/** A field that is set, and with it those that lead to it. */
function chain(expr: Expr): string[] {
  if (expr.kind === "call" && expr.name === "value" && expr.target) return chain(expr.target);
  return expr.kind === "select" || expr.kind === "has" || expr.kind === "index"
    ? [fieldName(expr), ...chain(expr.operand)]
    : [];
}

function common(alternatives: readonly string[][]): string[] {
  return alternatives.reduce((kept, next) => kept.filter((name) => next.includes(name)));
}

/** What `a.?b.orValue(fallback)` or `a.?b` being equal, or unequal, to `other` says of `b`. */
function optionalComparison(side: Expr, other: Expr, isEqual: boolean): string[] {
  if (other.kind === "call" && other.target?.kind === "ident" && other.target.name === "optional") {
    return (other.name === "none") === isEqual ? [] : isEqual || other.name === "none" ? chain(side) : [];
  }
  const fallback = side.kind === "call" && side.name === "orValue" ? side.args[0] : undefined;
  if (!fallback || side.kind !== "call" || !side.target || !(other.kind === "literal" || other.kind === "list"))
    return [];
  return (printExpression(fallback) === printExpression(other)) === isEqual ? [] : chain(side.target);
}

function comparison({ operator, left, right }: ExprOf<"binary">, truth: boolean, known: ByTruth<string[]>): string[] {
  if (operator === "in") return truth && left.kind === "literal" ? [`${fieldName(right)}.${left.value}`] : [];
  if (operator === ">") return truth && literalValue(right) === 0 ? nonEmpty(left) : [];
  if (operator !== "==" && operator !== "!=") return [];
  const isEqual = (operator === "==") === truth;
  if (left.kind === "has" && right.kind === "has") return isEqual ? [`${fieldName(left)}=${fieldName(right)}`] : [];
  const flag = literalValue(right);
  const asCondition = typeof flag === "boolean" ? guardsFrom(left, flag === isEqual, known) : [];
  return [...asCondition, ...optionalComparison(left, right, isEqual), ...optionalComparison(right, left, isEqual)];
}

/** `a.?b.orValue([]).size()` is above zero only if `b` is set. */
function nonEmpty(size: Expr): string[] {
  const sized = size.kind === "call" && size.name === "size" ? (size.target ?? size.args[0]) : undefined;
  if (sized?.kind !== "call" || sized.name !== "orValue" || !sized.target || !sized.args[0]) return [];
  return ['""', "[]", "{}"].includes(printExpression(sized.args[0])) ? chain(sized.target) : [];
}

/** The fields that must be set for a condition to have that truth. */
export function guardsFrom(expr: Expr, truth: boolean, known = new ByTruth<string[]>()): string[] {
  return known.get(expr, truth, () => [...new Set(findGuards(expr, truth, known))]);
}

function findGuards(expr: Expr, truth: boolean, known: ByTruth<string[]>): string[] {
  switch (expr.kind) {
    case "has":
      return truth ? chain(expr) : [];
    case "unary":
      return guardsFrom(expr.operand, !truth, known);
    case "binary":
      return comparison(expr, truth, known);
    case "logic": {
      const terms = expr.terms.map((term) => guardsFrom(term, truth, known));
      return (expr.operator === "&&") === truth ? terms.flat() : common(terms);
    }
    case "conditional": {
      const branches = [expr.ifTrue, expr.ifFalse].flatMap((branch, index) =>
        literalValue(branch) === !truth
          ? []
          : [[...guardsFrom(expr.condition, index === 0, known), ...guardsFrom(branch, truth, known)]],
      );
      return branches.length > 0 ? common(branches) : [];
    }
    case "call": {
      const fallback = expr.name === "orValue" && expr.args[0] ? literalValue(expr.args[0]) : undefined;
      return expr.target && ((expr.name === "hasValue" && truth) || fallback === !truth) ? chain(expr.target) : [];
    }
    case "macro":
      return expr.name === (truth ? "all" : "exists") ? itemGuards(expr, truth, fieldName(expr.target), known) : [];
    default:
      return [];
  }
}

/** What a macro's body says of each item, named as `list[].field`. */
export function itemGuards(macro: ExprOf<"macro">, truth: boolean, list: string, known?: ByTruth<string[]>): string[] {
  return renamed(guardsFrom(macro.args[0] as Expr, truth, known), macro.variables.at(-1) as string, `${list}[]`);
}

/** The guards on fields of `from`, as guards on those of `to`. */
export function renamed(guards: Iterable<string>, from: string, to: string): string[] {
  return [...guards].filter((name) => name.startsWith(`${from}.`)).map((name) => to + name.slice(from.length));
}

export function isGuarded(name: string, guards: Guards): boolean {
  return (
    guards.has(name) || [...guards].some((other) => guards.has(`${name}=${other}`) || guards.has(`${other}=${name}`))
  );
}
