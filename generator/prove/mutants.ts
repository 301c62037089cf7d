import { expressionOf } from "../analysis/clues.ts";
import { ruleName } from "../analysis/rule-name.ts";
import { printExpression } from "../cel/print.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import type { Json } from "../common/json.ts";
import { withValueAt } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { type InjectedRule, targetShape } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { documentPathOf, formatPath } from "../schema/path.ts";
import type { Crd, ValidationRule } from "../schema/types.ts";
import { acceptedBy } from "./all-keys.ts";
import type { Coverage } from "./coverage.ts";
import { type DerivedCase, expectedResult, ruleAlone } from "./derived.ts";
import { type Fixture, runFixture } from "./fixtures.ts";
import { type Mutation, mutationsOf } from "./mutations.ts";
import { createOfflineCluster, type Proof, type Subject } from "./proof.ts";
import { describePlace } from "./wording.ts";

export interface MutantResults {
  noticed: number;
  survived: number;
  diagnostics: Diagnostic[];
}

/** Whether some case that holds for the real rule breaks for its mutant. */
type Detector = (mutant: ValidationRule, mutation: Mutation) => boolean;

const MAX_LISTED = 8;

function byDerivedCases({ config }: Subject, proof: Proof, { schema, rule }: InjectedRule): Detector {
  const run = proof.derived.find(({ site }) => site.schema === schema);
  const demand = run?.site.demands.find((candidate) => candidate.rule === rule);
  if (!run || !demand) return () => false;
  const real = ruleAlone(run.site, rule, config.kubernetes);
  const sound = run.cases.filter(({ key, value }) => real(value) === expectedResult(demand, key));
  return (mutant, { dropped }) => {
    const mutated = ruleAlone(run.site, mutant, config.kubernetes);
    const breaks = ({ key, value }: DerivedCase): boolean => mutated(value) !== expectedResult(demand, key);
    return sound.some((derived) => derived.key === dropped && breaks(derived)) || sound.some(breaks);
  };
}

function byFixtures({ config, crds }: Subject, injected: InjectedRule, fixtures: readonly Fixture[]): Detector {
  const { crd, versionIndex, path, schema, rule } = injected;
  const position = schema["x-kubernetes-validations"]?.indexOf(rule) ?? 0;
  const at = [...documentPathOf(versionIndex, path), "x-kubernetes-validations", position];
  return (mutant) => {
    const mutated = withValueAt(crd as unknown as Json, at, mutant as unknown as Json) as unknown as Crd;
    const offline = createOfflineCluster(crds.with(crds.indexOf(crd), mutated), config.kubernetes);
    return fixtures.some((fixture) => runFixture(offline, fixture).status === "failed");
  };
}

/** No case could notice a mutant that provably means the same as the rule. */
function isEquivalent({ schema, rule }: InjectedRule, mutant: ValidationRule): boolean {
  const shape = targetShape(schema);
  const [real, mutated] = shape ? [rule, mutant].map((one) => acceptedBy(one.rule, shape)) : [];
  return real !== undefined && mutated !== undefined && real.differenceFrom(mutated).isEmpty();
}

function describeSurvivors(config: Config, injected: InjectedRule, changes: readonly string[]): Diagnostic {
  const more = changes.length > MAX_LISTED ? [`and ${changes.length - MAX_LISTED} more`] : [];
  const message =
    `no case notices ${counted(changes.length, "mutant")} of the ${ruleName(injected.rule)} ` +
    `at ${describePlace(injected)}: ${[...changes.slice(0, MAX_LISTED), ...more].join("; ")}`;
  return warning("surviving-mutant", message, {
    ...config.locate(injected.origin.entry.at),
    field: formatPath(injected.path),
    hint: "Add a fixture that the rule and its mutant judge differently, such as one on each side of a bound.",
  });
}

function mutate(injected: InjectedRule, detectors: readonly Detector[]): { noticed: number; survivors: string[] } {
  const expr = expressionOf(injected.rule);
  const survivors: string[] = [];
  let noticed = 0;
  for (const mutation of expr ? mutationsOf(expr) : []) {
    const mutant = { ...injected.rule, rule: printExpression(mutation.expr) };
    if (detectors.some((detects) => detects(mutant, mutation))) noticed++;
    else if (!isEquivalent(injected, mutant)) survivors.push(mutation.change);
  }
  return { noticed, survivors };
}

/** Alters each injected rule of a served version, and reports the alterations that no case notices. */
export function runMutants(subject: Subject, proof: Proof, coverage: Coverage): MutantResults {
  const passed = new Set(proof.passed);
  const results: MutantResults = { noticed: 0, survived: 0, diagnostics: [] };
  for (const injected of subject.injected) {
    const covered = coverage.get(injected.rule);
    if (!covered) continue;
    const fixtures = [...covered.reachedBy].filter((fixture) => passed.has(fixture));
    const detectors = [byDerivedCases(subject, proof, injected), byFixtures(subject, injected, fixtures)];
    const { noticed, survivors } = mutate(injected, detectors);
    results.noticed += noticed;
    results.survived += survivors.length;
    if (survivors.length > 0) results.diagnostics.push(describeSurvivors(subject.config, injected, survivors));
  }
  return results;
}
