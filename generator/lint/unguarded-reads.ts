import { ruleScope } from "../analysis/reads.ts";
import { bodyScope, fieldReference, isAlwaysSet, type Reference, type Scope } from "../analysis/references.ts";
import { ByTruth } from "../analysis/truths.ts";
import { childrenOf, type Expr, type ExprOf } from "../cel/ast.ts";
import { type ParsedRule, rulesOn } from "../crd/rules.ts";
import type { RuleSite } from "../crd/sites.ts";
import { derived, isResourceField, type Structural } from "../crd/structural.ts";
import { fieldName, type Guards, guardsFrom, isGuarded, itemGuards, renamed } from "./guards.ts";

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
