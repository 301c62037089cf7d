import { type Clues, cluesIn, cluesOn, joinClues, literalValue, NO_CLUES, sizesOf } from "../analysis/clues.ts";
import {
  constantReference,
  fieldReference,
  macroScope,
  type Reference,
  referenceOf,
  type Scope,
} from "../analysis/references.ts";
import { childrenOf, type Expr, type ExprOf } from "../cel/ast.ts";
import { isObject } from "../common/json.ts";
import { samePath, startsWith } from "../crd/path.ts";
import { structuralOf } from "../crd/structural.ts";
import type { VersionOptions } from "../kube/versions.ts";
import { conditionPlans } from "./conditions.ts";
import { absent, type Plan, type PlanCombiner, present } from "./field-goals.ts";
import { scalarCandidates } from "./scalars.ts";

type Step = string | number;
type Macro = ExprOf<"macro">;

const QUANTIFIERS = new Set(["all", "exists", "exists_one", "existsOne"]);
const MAX_ENTRIES = 4;
const MAX_KEYS_TRIED = 200;
const KEYS_KEPT = 6;
/** Nested macros and conditions multiply the parts of a rule. */
const MAX_VISITS = 2000;

/** Works out, from a rule's syntax, what would make it true or false. A plan is a guess: the validator has the say. */
export class RulePlanner {
  readonly #book: PlanCombiner;
  readonly #options: VersionOptions;
  readonly #keyClues: Clues;
  #visits = 0;

  /** `keyClues` suggest map keys beyond those that the rule gives away. */
  constructor(combiner: PlanCombiner, options: VersionOptions, keyClues = NO_CLUES) {
    this.#book = combiner;
    this.#options = options;
    this.#keyClues = keyClues;
  }

  plans(expr: Expr, truth: boolean, scope: Scope): Plan[] {
    if (++this.#visits > MAX_VISITS) return [];
    const combiner = this.#book;
    const plans = (part: Expr, wanted = truth): Plan[] => this.plans(part, wanted, scope);
    if (expr.kind === "literal") return expr.value === truth ? [[]] : [];
    if (expr.kind === "unary" && expr.operator === "!") return plans(expr.operand, !truth);
    if (expr.kind === "logic") {
      const terms = expr.terms.map((term) => plans(term));
      return (expr.operator === "&&") === truth ? combiner.both(terms) : combiner.either(terms);
    }
    if (expr.kind === "conditional") {
      const branch = (taken: boolean, result: Expr): Plan[] =>
        combiner.both([plans(expr.condition, taken), plans(result)]);
      return combiner.either([branch(true, expr.ifTrue), branch(false, expr.ifFalse)]);
    }
    if (expr.kind === "binary" && ["==", "!="].includes(expr.operator) && [expr.left, expr.right].every(isLogical)) {
      const isSame = (expr.operator === "==") === truth;
      return combiner.either(
        [true, false].map((left) => combiner.both([plans(expr.left, left), plans(expr.right, left === isSame)])),
      );
    }
    return (
      this.#presence(expr, truth, scope) ?? this.#quantifier(expr, truth, scope) ?? this.#condition(expr, truth, scope)
    );
  }

  #presence(expr: Expr, truth: boolean, scope: Scope): Plan[] | undefined {
    const reference = expr.kind === "has" ? fieldReference(expr, scope) : undefined;
    if (!reference?.parent || reference.constant) return undefined;
    if (truth) return this.#book.only(present(reference.path));
    if (reference.parent.optional) return this.#book.only(absent(reference.path));
    return this.#book.only(present(reference.parent.path), absent(reference.path));
  }

  #condition(expr: Expr, truth: boolean, scope: Scope): Plan[] {
    const combiner = this.#book;
    const direct = conditionPlans(expr, truth, scope, combiner.read, this.#options).flatMap((plan) =>
      combiner.only(...plan),
    );
    const counts = [1, ...sizesOf(cluesIn(expr), MAX_ENTRIES)];
    const prepared = filtersIn(expr).flatMap((filter) => {
      const range = referenceOf(filter.target, scope);
      if (!range?.node.items || range.constant) return [];
      const passing = (count: number): Plan[] => this.#each(filter, true, scope, range, indices(count));
      return [
        ...[...new Set(counts)].map(passing),
        this.#each(filter, false, scope, range, this.#entries(range, scope)),
      ];
    });
    return combiner.either([direct, ...prepared.map((plans) => combiner.both([plans, direct]))]);
  }

  #quantifier(expr: Expr, truth: boolean, scope: Scope): Plan[] | undefined {
    if (expr.kind !== "macro" || !QUANTIFIERS.has(expr.name)) return undefined;
    if (expr.target.kind === "list") return this.#unrolled(expr, expr.target, truth, scope);
    const range = referenceOf(expr.target, scope);
    if (!range || range.constant || !(range.node.items ?? range.node.values)) return undefined;
    const combiner = this.#book;
    const entries = this.#entries(range, scope);
    const each = (wanted: boolean, steps: readonly Step[]): Plan[] => this.#each(expr, wanted, scope, range, steps);
    if ((expr.name === "all" && truth) || (expr.name === "exists" && !truth)) {
      return combiner.either([
        each(truth, entries),
        combiner.only(present(range.path), ...entries.toReversed().map((step) => absent([...range.path, step]))),
      ]);
    }
    if (expr.name === "all" || expr.name === "exists") return this.#some(expr, truth, scope, range);
    if (!truth) return combiner.either([each(false, entries), range.node.items ? each(true, [0, 1]) : []]);
    const steps = entries.length > 0 || !range.node.items ? entries : [0];
    return combiner.either(
      steps.map((step) =>
        combiner.both([
          each(true, [step]),
          each(
            false,
            steps.filter((other) => other !== step),
          ),
        ]),
      ),
    );
  }

  /** A macro over a list of literals is a chain of `&&` or `||`. */
  #unrolled(macro: Macro, list: ExprOf<"list">, truth: boolean, scope: Scope): Plan[] | undefined {
    const values = list.items.map((item) => literalValue(item.value));
    const [variable = "", second] = macro.variables;
    if (second || !["all", "exists"].includes(macro.name) || !values.every((value) => typeof value === "string"))
      return undefined;
    const bodies = values.map((value) =>
      this.plans(macro.args[0] as Expr, truth, new Map(scope).set(variable, constantReference(value))),
    );
    return (macro.name === "all") === truth ? this.#book.both(bodies) : this.#book.either(bodies);
  }

  /** The body has that truth for every one of these entries. */
  #each(macro: Macro, truth: boolean, scope: Scope, range: Reference, steps: readonly Step[]): Plan[] {
    const combiner = this.#book;
    const bodies = steps.map((step) => {
      const path = [...range.path, step];
      const body = this.plans(macro.args[0] as Expr, truth, macroScope(macro, scope, range, step));
      return combiner.both([combiner.only(present(path)), body]);
    });
    return combiner.both([combiner.only(present(range.path)), ...bodies]);
  }

  /** The body has that truth for some entry, which may be a new one. */
  #some(macro: Macro, truth: boolean, scope: Scope, range: Reference): Plan[] {
    const entries = this.#entries(range, scope);
    const items = new Set([...indices(Math.max(entries.length + 1, 2)), this.#book.firstFreeIndex(range.path)]);
    const steps = range.node.items ? items : this.#keys(macro, range, entries);
    const found: Plan[][] = [];
    for (const step of steps) {
      const plans = this.#each(macro, truth, scope, range, [step]);
      if (plans.length > 0 && found.push(plans) === KEYS_KEPT) break;
    }
    return this.#book.either(found);
  }

  #keys(macro: Macro, range: Reference, entries: readonly Step[]): Set<Step> {
    const keys = new Set(entries);
    for (const key of scalarCandidates(
      structuralOf({ type: "string" }),
      joinClues([cluesIn(macro), this.#keyClues, cluesOn(range.node)]),
      this.#options,
    )) {
      if (keys.add(key as string).size === MAX_KEYS_TRIED) break;
    }
    return keys;
  }

  /** The first entries of a list or map, with any that an enclosing macro is about to add. */
  #entries(range: Reference, scope: Scope): Step[] {
    const value = this.#book.read(range.path);
    if (!range.node.items) return isObject(value) ? Object.keys(value).slice(0, MAX_ENTRIES) : [];
    const bound = [...scope.values()].flatMap((reference) => {
      const isItem = reference && startsWith(reference.path, range.path) && !samePath(reference.path, range.path);
      return isItem ? Number(reference.path[range.path.length]) + 1 : [];
    });
    return indices(Math.min(Math.max(Array.isArray(value) ? value.length : 0, ...bound), MAX_ENTRIES));
  }
}

function indices(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

function isLogical(expr: Expr): boolean {
  if (expr.kind === "binary") return !"+-*/%".includes(expr.operator);
  if (expr.kind === "macro") return QUANTIFIERS.has(expr.name);
  return expr.kind === "has" || expr.kind === "logic" || (expr.kind === "unary" && expr.operator === "!");
}

function filtersIn(expr: Expr): Macro[] {
  if (expr.kind !== "macro") return childrenOf(expr).flatMap(filtersIn);
  return expr.name === "filter" ? [expr] : filtersIn(expr.target);
}
