import { literalValue } from "../analysis/clues.ts";
import { ruleScope } from "../analysis/reads.ts";
import { bodyScope, fieldReference, isAlwaysSet, type Reference, type Scope } from "../analysis/references.ts";
import { ByTruth } from "../analysis/truths.ts";
import { childrenOf, type Expr, type ExprOf } from "../cel/ast.ts";
import { printExpression } from "../cel/print.ts";
import { type ParsedRule, rulesOn } from "../crd/rules.ts";
import type { RuleSite } from "../crd/sites.ts";
import { derived, isResourceField, type Structural } from "../crd/structural.ts";

/** Names of fields that are known to be set, such as `self.a.b`, and pairs `a=b` that are set or unset together. */
type Guards = ReadonlySet<string>;

/** One name for a field, however it is reached: `self.?a` and `self["a"]` are both `self.a`. */
function fieldName(expr: Expr): string {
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
function guardsFrom(expr: Expr, truth: boolean, known = new ByTruth<string[]>()): string[] {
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
function itemGuards(macro: ExprOf<"macro">, truth: boolean, list: string, known?: ByTruth<string[]>): string[] {
  return renamed(guardsFrom(macro.args[0] as Expr, truth, known), macro.variables.at(-1) as string, `${list}[]`);
}

/** The guards on fields of `from`, as guards on those of `to`. */
function renamed(guards: Iterable<string>, from: string, to: string): string[] {
  return [...guards].filter((name) => name.startsWith(`${from}.`)).map((name) => to + name.slice(from.length));
}

function isGuarded(name: string, guards: Guards): boolean {
  return (
    guards.has(name) || [...guards].some((other) => guards.has(`${name}=${other}`) || guards.has(`${other}=${name}`))
  );
}

export interface UnguardedRead {
  expr: Expr;
  reference: Reference;
}

function isOptionalField(reference: Reference, isOnResource: boolean): boolean {
  const { parent, path } = reference;
  if (!parent || reference.optional || parent.node.values || isAlwaysSet(reference)) return false;
  if (parent.node.embedded && isResourceField(String(path.at(-1)))) return false;
  if (isOnResource && isResourceField(String(path[1]))) return path[2] === "generateName";
  const { properties, minProperties = 0, allOf } = parent.node;
  return minProperties < properties.size && !allOf.some((part) => part.required.includes(String(path.at(-1))));
}

/** What is known of the items that a macro ranges over, from the filters before it and the macros around it. */
function rangeGuards(target: Expr, guards: Guards): string[] {
  if (target.kind !== "macro" || target.name !== "filter") return renamed(guards, `${fieldName(target)}[]`, "[]");
  return [...itemGuards(target, true, ""), ...rangeGuards(target.target, guards)];
}

/** Finds the optional fields that an expression can read while they are unset. */
class UnguardedReads {
  readonly found: UnguardedRead[] = [];
  readonly #isOnResource: boolean;
  readonly #known = new ByTruth<string[]>();

  constructor(isOnResource: boolean) {
    this.#isOnResource = isOnResource;
  }

  visit(expr: Expr, scope: Scope, guards: Guards): void {
    const visit = (part: Expr, known: readonly string[]): void =>
      this.visit(part, scope, new Set([...guards, ...known]));
    if (expr.kind === "logic") {
      // A term that decides the result hides the error of any other, wherever it stands.
      const known = expr.terms.map((term) => guardsFrom(term, expr.operator === "&&", this.#known));
      for (const [index, term] of expr.terms.entries()) visit(term, known.toSpliced(index, 1).flat());
    } else if (expr.kind === "conditional") {
      visit(expr.condition, []);
      visit(expr.ifTrue, guardsFrom(expr.condition, true, this.#known));
      visit(expr.ifFalse, guardsFrom(expr.condition, false, this.#known));
    } else if (expr.kind === "macro") {
      this.#visitMacro(expr, scope, guards);
    } else {
      for (const child of childrenOf(expr)) this.visit(child, scope, guards);
      const reference = expr.kind === "select" ? fieldReference(expr, scope) : undefined;
      if (reference && isOptionalField(reference, this.#isOnResource) && !isGuarded(fieldName(expr), guards)) {
        this.found.push({ expr, reference });
      }
    }
  }

  #visitMacro(macro: ExprOf<"macro">, scope: Scope, guards: Guards): void {
    this.visit(macro.target, scope, guards);
    const inner = bodyScope(macro, scope);
    const outer = [...guards].filter((name) => !macro.variables.some((variable) => name.startsWith(`${variable}.`)));
    const known = new Set([
      ...outer,
      ...renamed(rangeGuards(macro.target, guards), "[]", macro.variables.at(-1) as string),
    ]);
    for (const arg of macro.args) {
      this.visit(arg, inner, known);
      // Of two arguments, the first is a filter for the second.
      for (const name of guardsFrom(arg, true, this.#known)) known.add(name);
    }
  }
}

/** The fields that each rule of a node insists on. */
function insistedOn(node: Structural): { rule: ParsedRule; names: string[] }[] {
  return rulesOn(node).map((rule) => ({
    rule,
    names: rule.expr && !rule.usesOldSelf ? guardsFrom(rule.expr, true) : [],
  }));
}

/** A field that another rule on the node insists on is missing only from objects that are refused anyway. */
function siblingGuards({ node, rule }: RuleSite): Guards {
  const names = derived(node, insistedOn).flatMap((other) => (other.rule === rule ? [] : other.names));
  return new Set([...names, ...renamed(names, "self", "oldSelf")]);
}

/** The optional fields that a rule seems to read while they may be unset, each before those under it. */
export function unguardedReads(site: RuleSite): UnguardedRead[] {
  const isRoot = site.path.length === 0;
  const reads = new UnguardedReads(isRoot || site.node.embedded);
  reads.visit(site.expr, ruleScope(site.rule.written, site.node, isRoot), siblingGuards(site));
  return reads.found;
}

/** Likewise for an expression of a policy, where each of `given` holds. */
export function unguardedIn(expr: Expr, scope: Scope, given: readonly Expr[]): UnguardedRead[] {
  const reads = new UnguardedReads(false);
  reads.visit(expr, scope, new Set(given.flatMap((one) => guardsFrom(one, true))));
  return reads.found;
}
