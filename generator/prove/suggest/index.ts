import { runFixture } from "../cases/run.ts";
import type { Coverage } from "../coverage.ts";
import { type MutantResults, runMutants } from "../mutants.ts";
import type { Proof, Subject } from "../proof.ts";
import { shortCases } from "./forms.ts";
import { printSuggestions } from "./print.ts";
import { findSuggestions } from "./search.ts";

/** A project, and what its fixtures show so far. */
export interface Tested {
  subject: Subject;
  proof: Proof;
  coverage: Coverage;
  mutants: MutantResults;
}

/** A file of new cases, and what the fixtures show together with them. */
export function suggest(tested: Tested): { cases: number; text: string } & Pick<Tested, "coverage" | "mutants"> {
  const { subject, proof } = tested;
  const { offline } = proof;
  const suggestions = findSuggestions(offline, tested.coverage.copy(), tested.mutants.survivors);
  const cases = shortCases(offline, suggestions);
  const fixtures = cases.flatMap((one) => one.fixtures);
  const coverage = tested.coverage.copy();
  for (const fixture of fixtures) runFixture(offline, fixture, coverage);
  const passed = [...proof.passed, ...fixtures];
  const mutants = tested.mutants.survived > 0 ? runMutants(subject, { ...proof, passed }, coverage) : tested.mutants;
  const bases = new Set(suggestions.map(({ base }) => base));
  const text = printSuggestions(
    cases.map(({ written }) => written),
    bases,
    coverage,
  );
  return { cases: cases.length, text, coverage, mutants };
}
