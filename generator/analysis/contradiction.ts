import type { Expr } from "../cel/ast.ts";
import { follows, opposite } from "./constraints.ts";
import { type Atom, type Formula, formulaOf } from "./formula.ts";
import type { Scope } from "./references.ts";

const MAX_CASES = 1000;

function clashes(atom: Atom, known: readonly Atom[]): boolean {
  if (known.some(({ text, truth }) => text === atom.text && truth !== atom.truth)) return true;
  if (!atom.comparison) return false;
  const { subject, constraint, fromSchema, isWhole } = atom.comparison;
  const stated = known.flatMap(({ comparison }) => (comparison?.subject === subject ? comparison.constraint : []));
  return follows([...stated, ...fromSchema], opposite(constraint), isWhole);
}

/**
 * Whether, by their form and the schema's keywords, no value makes all of some canonical expressions true. It stops at
 * the first case that it cannot refute, so sound rules cost little.
 */
export function contradict(exprs: readonly Expr[], scope: Scope): boolean {
  let cases = MAX_CASES;
  const refutes = (given: readonly Atom[], formulas: readonly Formula[]): boolean => {
    const [known, pending, choices] = [[...given], [...formulas], [] as (readonly Formula[])[]];
    for (const formula of pending) {
      if (formula.kind === "and") pending.push(...formula.parts);
      else if (formula.kind === "or") choices.push(formula.parts);
      else if (formula.kind === "atom") {
        if (clashes(formula, known)) return true;
        known.push(formula);
      }
    }
    const [fewest, ...others] = choices.sort((a, b) => a.length - b.length);
    const rest = others.map((parts): Formula => ({ kind: "or", parts }));
    return fewest?.every((part) => cases-- > 0 && refutes(known, [part, ...rest])) ?? false;
  };
  return refutes(
    [],
    exprs.map((expr) => formulaOf(expr, true, { old: scope, next: scope })),
  );
}
