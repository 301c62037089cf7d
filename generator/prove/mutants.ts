import type { Language } from "../analysis/automata/index.ts";
import { printExpression } from "../cel/print.ts";
import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import { counted } from "../common/wording.ts";
import { aboutNode } from "../config/ignore.ts";
import type { Write } from "../config/rule-origin.ts";
import { type InjectedRule, targetShape } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { ParsedRule, ruleName } from "../crd/rules.ts";
import type { ValidationRule } from "../crd/types.ts";
import type { Fixture } from "./cases/fixture.ts";
import { createOfflineCluster } from "./cases/offline.ts";
import { runFixture } from "./cases/run.ts";
import type { Coverage } from "./coverage.ts";
import { expectedResult, ruleAlone } from "./derived.ts";
import { acceptedBy, differenceOf } from "./key-languages.ts";
import { type Mutation, mutationsOf } from "./mutations.ts";
import { rulesAlone } from "./named-cases.ts";
import type { Proof, Subject } from "./proof.ts";
import type { Result } from "./results.ts";
import { describePlace } from "./wording.ts";

export interface MutantResults {
  noticed: number;
  survived: number;
  diagnostics: Diagnostic[];
}

/** Whether some case that holds for the real rule breaks for its mutant. */
type Detector = (mutation: Mutation) => boolean;

/** The derived cases on which a rule is right, each with its result, and a way to run a mutant on them. */
interface Derived {
  results: [Write, Result][];
  run(mutant: ValidationRule): (write: Write) => Result;
}

const MAX_LISTED = 8;

function mutantOf(rule: ValidationRule, mutation: Mutation, texts?: ReadonlySet<string>): ValidationRule {
  return { ...rule, rule: printExpression(mutation.build(texts)) };
}

/** Every key and string in a value. */
function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isObject(value)) return Object.entries(value).flatMap(([key, field]) => [key, ...textsIn(field)]);
  return typeof value === "string" ? [value] : [];
}

/** For each label rule and named rule, its cases. They are worked out when asked for. */
function derivedByRule({ kubernetes }: Config, proof: Proof): Map<ValidationRule | undefined, () => Derived> {
  const byRule = new Map<ValidationRule | undefined, () => Derived>();
  for (const { site, trials } of proof.derived) {
    for (const { demand, results } of trials) {
      byRule.set(demand.rule, () => ({
        results: [...results].filter(([{ key }, result]) => result === expectedResult(demand, key)),
        run(mutant) {
          const resultOf = ruleAlone(site, mutant, kubernetes);
          return ({ value }) => resultOf(value);
        },
      }));
    }
  }
  for (const named of proof.named.filter(({ diagnostics }) => diagnostics.length === 0)) {
    const rules = named.injected.map(({ rule }) => rule);
    for (const [index, rule] of rules.entries()) {
      byRule.set(rule, () => ({
        results: [...named.results],
        run: (mutant) => rulesAlone(named, rules.with(index, mutant), kubernetes),
      }));
    }
  }
  return byRule;
}

function byDerivedCases(rule: ValidationRule, { results, run }: Derived): Detector {
  const mentions = results.flatMap(([write, result]) => {
    const texts = new Set([write.value, write.old].flatMap(textsIn));
    return [...texts].map((text) => ({ text, write, result, texts }));
  });
  const byText = groupBy(mentions, ({ text }): string | undefined => text);
  return (mutation) => {
    const likeliest = byText.get(mutation.dropped) ?? [];
    if (likeliest.some(({ write, result, texts }) => run(mutantOf(rule, mutation, texts))(write) !== result))
      return true;
    const resultOf = run(mutantOf(rule, mutation));
    return results.some(([write, result]) => resultOf(write) !== result);
  };
}

function byFixtures(subject: Subject, injected: InjectedRule, fixtures: readonly Fixture[]): Detector {
  const { crds } = subject;
  const { crd, version, path, schema, rule } = injected;
  return (mutation) => {
    if (fixtures.length === 0) return false;
    const rules = schema["x-kubernetes-validations"] ?? [];
    const changed = rules.with(rules.indexOf(rule), mutantOf(rule, mutation));
    const mutated = version.withSchemaAt(path, { ...schema, "x-kubernetes-validations": changed }).crd.document;
    const offline = createOfflineCluster(crds.with(crds.indexOf(crd), mutated), subject);
    return fixtures.some((fixture) => runFixture(offline, fixture).status === "failed");
  };
}

/** No case could notice a mutant that provably means the same as the rule. */
function equivalence({ schema, rule }: InjectedRule): (mutation: Mutation) => boolean {
  const shape = targetShape(schema);
  let real: Language | undefined;
  return (mutation) => {
    real ??= shape && acceptedBy(rule.rule, shape);
    const mutated = shape && real && acceptedBy(mutantOf(rule, mutation).rule, shape);
    return Boolean(real && mutated && !differenceOf(real, mutated));
  };
}

function describeSurvivors(config: Config, injected: InjectedRule, changes: readonly string[]): Diagnostic {
  const more = changes.length > MAX_LISTED ? [`and ${changes.length - MAX_LISTED} more`] : [];
  const message =
    `no case notices ${counted(changes.length, "mutant")} of the ${ruleName(injected.rule)} ` +
    `at ${describePlace(injected)}: ${[...changes.slice(0, MAX_LISTED), ...more].join("; ")}`;
  return warning("surviving-mutant", message, {
    ...config.locate(injected.origin.entry.at),
    field: formatPath(injected.path),
    about: aboutNode(injected),
    hint: "Add a fixture that the rule and its mutant judge differently, such as one on each side of a bound.",
  });
}

function mutate(injected: InjectedRule, detectors: readonly Detector[]): { noticed: number; survivors: string[] } {
  const { expr } = new ParsedRule(injected.rule);
  const isEquivalent = equivalence(injected);
  const survivors: string[] = [];
  let noticed = 0;
  for (const mutation of expr ? mutationsOf(expr) : []) {
    if (detectors.some((detects) => detects(mutation))) noticed++;
    else if (!isEquivalent(mutation)) survivors.push(mutation.change);
  }
  return { noticed, survivors };
}

/** Alters each injected rule of a served version, and reports the alterations that no case notices. */
export function runMutants(subject: Subject, proof: Proof, coverage: Coverage): MutantResults {
  const passed = new Set(proof.passed);
  const results: MutantResults = { noticed: 0, survived: 0, diagnostics: [] };
  const derived = derivedByRule(subject.config, proof);
  for (const injected of new Map(subject.injected.map((one) => [one.rule, one])).values()) {
    const covered = coverage.get(injected.rule);
    if (!covered) continue;
    reportProgress(`Trying mutants at ${describePlace(injected)}`);
    const fixtures = [...covered.reachedBy].filter((fixture) => passed.has(fixture));
    const cases = derived.get(injected.rule)?.();
    const detectors = [
      ...(cases ? [byDerivedCases(injected.rule, cases)] : []),
      byFixtures(subject, injected, fixtures),
    ];
    const { noticed, survivors } = mutate(injected, detectors);
    results.noticed += noticed;
    results.survived += survivors.length;
    if (survivors.length > 0) results.diagnostics.push(describeSurvivors(subject.config, injected, survivors));
  }
  return results;
}
