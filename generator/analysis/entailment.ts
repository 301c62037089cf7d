import type { Expr } from "../cel/ast.ts";
import { follows, opposite } from "./constraints.ts";
import { type Atom, type Formula, formulaOf, type Quantified, type Scopes } from "./formula.ts";

const MAX_STEPS = 5000;

function flatten(formula: Formula, kind: "and" | "or"): Formula[] {
  if (!("parts" in formula) || (formula.kind !== kind && formula.parts.length !== 1)) return [formula];
  return formula.parts.flatMap((part) => flatten(part, kind));
}

function negated(atom: Atom): Atom {
  const comparison = atom.comparison && { ...atom.comparison, constraint: opposite(atom.comparison.constraint) };
  return { ...atom, truth: !atom.truth, ...(comparison && { comparison }) };
}

function hasValue({ needs }: Atom | Quantified, known: readonly Formula[]): boolean {
  return (
    needs?.every((text) => known.some((fact) => fact.kind === "atom" && fact.truth && fact.text === text)) ?? false
  );
}

function atomFollows(goal: Atom, known: readonly Formula[]): boolean {
  const atoms = known.filter((fact) => fact.kind === "atom");
  if (atoms.some(({ text, truth }) => text === goal.text && truth === goal.truth)) return true;
  if (!goal.comparison) return false;
  const { subject, constraint, fromSchema, isWhole } = goal.comparison;
  const stated = atoms.flatMap(({ comparison }) => (comparison?.subject === subject ? comparison.constraint : []));
  return (stated.length > 0 || hasValue(goal, known)) && follows([...stated, ...fromSchema], constraint, isWhole);
}

function isContradictory(known: readonly Formula[]): boolean {
  const truths = new Map<string, boolean>();
  return known.some((fact) => {
    if (fact.kind !== "atom") return false;
    const isOpposed = truths.get(fact.text) === !fact.truth;
    truths.set(fact.text, fact.truth);
    return isOpposed;
  });
}

/** A sound but incomplete proof search, which gives up after a fixed number of steps. */
class Prover {
  #steps = MAX_STEPS;

  proves(premises: readonly Formula[], goal: Formula): boolean {
    if (this.#steps-- <= 0) return false;
    const known = premises.flatMap((premise) => flatten(premise, "and"));
    if (goal.kind === "and") return goal.parts.every((part) => this.proves(known, part));
    if (isContradictory(known) || this.#directly(known, goal)) return true;
    const index = known.findIndex((fact) => fact.kind === "or");
    const cases = known[index];
    return cases?.kind === "or" && cases.parts.every((part) => this.proves(known.with(index, part), goal));
  }

  #directly(known: readonly Formula[], goal: Formula): boolean {
    if (goal.kind === "atom") return atomFollows(goal, known);
    const settled = known.filter((fact) => fact.kind !== "or");
    if ("parts" in goal) return this.#either(settled, flatten(goal, "or"));
    const same = known.filter((fact): fact is Quantified => "range" in fact && fact.range === goal.range);
    const always = [...settled, ...same.flatMap((fact) => (fact.kind === "every" ? fact.body : []))];
    if (goal.kind === "every") return (same.length > 0 || hasValue(goal, known)) && this.proves(always, goal.body);
    return same.some((fact) => fact.kind === "some" && this.proves([...always, fact.body], goal.body));
  }

  /** An alternative that cannot end in an error is either true, which settles the matter, or false. */
  #either(known: readonly Formula[], parts: readonly Formula[]): boolean {
    const decided = parts.find((part) => part.kind === "atom" && hasValue(part, known));
    if (decided?.kind !== "atom") return parts.some((part) => this.proves(known, part));
    const rest = parts.filter((part) => part !== decided);
    return atomFollows(decided, known) || this.#either([...known, negated(decided)], rest);
  }
}

/** Whether, by their form and the old schema, a rule is true of every value of which the premises are. */
export function entails(premises: readonly Expr[], goal: Expr, scopes: Scopes): boolean {
  const known = premises.map((premise) => formulaOf(premise, true, scopes));
  const wanted = formulaOf(goal, true, scopes);
  const choices = known.length > 1 ? [...known.map((premise) => [premise]), known] : [known];
  return choices.some((choice) => new Prover().proves(choice, wanted));
}

/** Whether a rule is proved never to end in an error. */
export function isTotal(rule: Expr, scopes: Scopes): boolean {
  return new Prover().proves([], { kind: "or", parts: [true, false].map((truth) => formulaOf(rule, truth, scopes)) });
}
