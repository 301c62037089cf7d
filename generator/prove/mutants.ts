import type { Language } from "../analysis/automata/index.ts";
import { printExpression } from "../cel/print.ts";
import { type Diagnostic, type Location, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { isObject, type Json } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import { counted } from "../common/wording.ts";
import { aboutNode } from "../config/ignore.ts";
import type { Write } from "../config/rule-origin.ts";
import { type InjectedRule, targetShape } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { ParsedRule } from "../crd/rules.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { Fixture } from "./cases/fixture.ts";
import { createOfflineCluster } from "./cases/offline.ts";
import { runFixture } from "./cases/run.ts";
import { type Check, checkName } from "./checks.ts";
import { type Coverage, type Covered, describePlaces } from "./coverage.ts";
import { expectedResult, ruleAlone } from "./derived.ts";
import { acceptedBy, differenceOf } from "./key-languages.ts";
import { type Keyword, keywordCheck, keywordMutants, withKeyword } from "./keywords.ts";
import { type Mutation, mutationsOf } from "./mutations.ts";
import { rulesAlone } from "./named-cases.ts";
import type { Proof, Subject } from "./proof.ts";
import type { Result } from "./results.ts";
import { describePlace } from "./wording.ts";

/** A check with one small change. */
export interface Mutant {
  change: string;
  /** What stands in the check's place. Neither, where a keyword is deleted. */
  rule?: ValidationRule;
  keyword?: Keyword | undefined;
}

export interface MutantResults {
  noticed: number;
  survived: number;
  /** By the first place of their check. */
  survivors: Map<Check, Mutant[]>;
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

/** Whether one of some fixtures fails once a node has another schema. */
function isNoticed(
  subject: Subject,
  { crd, version, path }: Check,
  schema: Schema,
  fixtures: readonly Fixture[],
): boolean {
  if (fixtures.length === 0) return false;
  const { crds } = subject;
  const mutated = version.withSchemaAt(path, schema).crd.document;
  const offline = createOfflineCluster(crds.with(crds.indexOf(crd), mutated), subject);
  return fixtures.some((fixture) => runFixture(offline, fixture).status === "failed");
}

/** No case could notice a mutant that provably means the same as the rule. */
function equivalence(schema: Schema, rule: ValidationRule): (mutation: Mutation) => boolean {
  const shape = targetShape(schema);
  let real: Language | undefined;
  return (mutation) => {
    real ??= shape && acceptedBy(rule.rule, shape);
    const mutated = shape && real && acceptedBy(mutantOf(rule, mutation).rule, shape);
    return Boolean(real && mutated && !differenceOf(real, mutated));
  };
}

/** What a mutant is tried on. */
interface Trial {
  subject: Subject;
  derived: ReturnType<typeof derivedByRule>;
  /** The fixtures that pass and reach a check, with the values that they give it. */
  reaching(check: Check): [Fixture, readonly Json[]][];
}

/** What became of the mutants of one check. */
interface Fates {
  noticed: number;
  survivors: Mutant[];
}

function ofRule(rule: ValidationRule, places: Covered["places"], { subject, derived, reaching }: Trial): Fates {
  const byCases = [...new Set(places.map((check) => derived.get(check.rule)))].flatMap((cases) =>
    cases ? [byDerivedCases(rule, cases())] : [],
  );
  const byFixtures = places.map((check): Detector => {
    const rules = check.schema["x-kubernetes-validations"] ?? [];
    const fixtures = reaching(check).map(([fixture]) => fixture);
    return (mutation) => {
      if (fixtures.length === 0) return false;
      const changed = rules.map((other) => (other === check.rule ? mutantOf(rule, mutation) : other));
      return isNoticed(subject, check, { ...check.schema, "x-kubernetes-validations": changed }, fixtures);
    };
  });
  const { expr } = new ParsedRule(rule);
  const mutations = expr ? mutationsOf(expr) : [];
  const unnoticed = mutations.filter((one) => ![...byCases, ...byFixtures].some((detects) => detects(one)));
  const isEquivalent = equivalence(places[0].schema, rule);
  return {
    noticed: mutations.length - unnoticed.length,
    survivors: unnoticed
      .filter((one) => !isEquivalent(one))
      .map((one) => ({ change: one.change, rule: mutantOf(rule, one) })),
  };
}

/** Only a fixture with a value that the two judge differently can tell a keyword from its mutant. */
function ofKeyword(keyword: Keyword, places: Covered["places"], { subject, reaching }: Trial): Fates {
  const refuses = (check: Check, tried: Keyword | undefined, value: Json): boolean =>
    Boolean(tried && keywordCheck(check.schema, tried, subject.config)(value)?.length);
  const isNoticedAt = (check: Check, mutant: Mutant): boolean => {
    const fixtures = reaching(check)
      .filter(([, values]) =>
        values.some((one) => refuses(check, keyword, one) !== refuses(check, mutant.keyword, one)),
      )
      .map(([fixture]) => fixture);
    return isNoticed(subject, check, withKeyword(check.schema, keyword, mutant.keyword), fixtures);
  };
  const mutants = keywordMutants(keyword);
  const survivors = mutants.filter((mutant) => !places.some((check) => isNoticedAt(check, mutant)));
  return { noticed: mutants.length - survivors.length, survivors };
}

function describeSurvivors(places: Covered["places"], survivors: readonly Mutant[], location: Location): Diagnostic {
  const changes = survivors.map(({ change }) => change);
  const more = changes.length > MAX_LISTED ? [`and ${changes.length - MAX_LISTED} more`] : [];
  const message =
    `no case notices ${counted(changes.length, "mutant")} of ${checkName(places[0])} ` +
    `at ${describePlaces(places)}: ${[...changes.slice(0, MAX_LISTED), ...more].join("; ")}`;
  return warning("surviving-mutant", message, {
    ...location,
    field: formatPath(places[0].path),
    about: places.flatMap(aboutNode),
    hint: "Add a fixture that the rule and its mutant judge differently, such as one on each side of a bound.",
  });
}

/** Alters each of the config's rules and each counted keyword, and reports the alterations that no case notices. */
export function runMutants(subject: Subject, proof: Proof, coverage: Coverage, checks = coverage.all): MutantResults {
  const passed = new Set(proof.passed);
  const trial: Trial = {
    subject,
    derived: derivedByRule(subject.config, proof),
    reaching: (check) => coverage.reachedBy(check).filter(([fixture]) => passed.has(fixture)),
  };
  const origins = new Map<unknown, InjectedRule>(subject.injected.map((one) => [one.rule, one]));
  const results: MutantResults = { noticed: 0, survived: 0, survivors: new Map(), diagnostics: [] };
  for (const { places } of checks) {
    const [first] = places;
    const injected = places.map(({ rule }) => origins.get(rule)).find(Boolean);
    if (first.rule && !injected) continue;
    reportProgress(`Trying mutants at ${describePlace(first)}`);
    const { noticed, survivors } = first.rule
      ? ofRule(first.rule, places, trial)
      : ofKeyword(first.keyword, places, trial);
    results.noticed += noticed;
    results.survived += survivors.length;
    if (survivors.length === 0) continue;
    results.survivors.set(first, survivors);
    const location = injected ? subject.config.locate(injected.origin.entry.at) : first.locate();
    results.diagnostics.push(describeSurvivors(places, survivors, location));
  }
  return results;
}
