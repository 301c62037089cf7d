import type { Diagnostic } from "../../common/diagnostic.ts";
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
export function suggest(tested: Tested): { cases: number; text: string; coverage: Coverage; survivors: Diagnostic[] } {
  const { subject, proof } = tested;
  const { offline } = proof;
  const { suggestions, missed } = findSuggestions(offline, tested.coverage.copy(), tested.mutants.survivors);
  const cases = shortCases(offline, suggestions);
  const fixtures = cases.flatMap((one) => one.fixtures);
  const coverage = tested.coverage.copy();
  for (const fixture of fixtures) runFixture(offline, fixture, coverage);
  const passed = [...proof.passed, ...fixtures];
  const kept = new Set(cases.flatMap((one) => one.suggestions));
  const lost = new Set(suggestions.flatMap((one) => (kept.has(one) ? [] : one.check)));
  const doubtful = coverage.all.filter(({ places }) => missed.has(places[0]) || places.some((one) => lost.has(one)));
  const { diagnostics: survivors } = runMutants(subject, { ...proof, passed }, coverage, doubtful);
  const bases = new Set(suggestions.map(({ base }) => base));
  const text = printSuggestions(
    cases.map(({ written }) => written),
    bases,
    coverage,
  );
  return { cases: cases.length, text, coverage, survivors };
}
