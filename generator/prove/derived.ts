import { judgeValue } from "../admission/index.ts";
import type { Judge, LocatedCause, RuleOutcome } from "../admission/types.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { type Json, type JsonObject, jsonEquals } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { allowedLabels } from "../config/labels.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../schema/path.ts";
import type { Schema, ValidationRule } from "../schema/types.ts";
import { refusalCauses } from "./causes.ts";
import { type Demand, describeEntry, type LabelSite } from "./label-sites.ts";
import { keysToTry } from "./near-misses.ts";
import { buildSkeleton, harmlessKeys, type Skeleton } from "./skeleton.ts";
import { describePlace } from "./wording.ts";

/** One key at one target. What each rule must say of it follows from the site's demands. */
export interface DerivedCase {
  key: string;
  /** What the key stands for, such as "a typo". */
  role: string;
  /** What the target holds: the key, or a map with it. */
  value: Json;
  /** The whole object, where one could be built. */
  object: JsonObject | undefined;
}

export interface DerivedRun {
  site: LabelSite;
  cases: DerivedCase[];
  diagnostics: Diagnostic[];
}

type Result = RuleOutcome["result"];

const VERBS: Readonly<Record<Result, string>> = { passed: "allows", failed: "refuses", errored: "ends in an error on" };

/** Runs one rule on the target node alone, with none of the node's other checks to stand in its way. */
export function ruleAlone(site: LabelSite, rule: ValidationRule, kubernetes: string): (value: Json) => Result {
  const bare: Schema = site.shape === "map" ? { type: "object", additionalProperties: { type: "string" } } : {};
  const schema: Schema = { type: "string", ...bare, "x-kubernetes-validations": [rule] };
  return (value) => {
    const keysOnly = site.shape === "map" && Object.fromEntries(Object.keys(value as object).map((key) => [key, ""]));
    let result: Result = "errored";
    judgeValue(schema, keysOnly || value, {
      kubernetes,
      onRule: (outcome) => {
        result = outcome.result;
      },
    });
    return result;
  };
}

export function expectedResult({ allows }: Demand, key: string): Result {
  return allows(key) ? "passed" : "failed";
}

function casesAt(config: Config, site: LabelSite, skeleton: Skeleton | undefined): DerivedCase[] {
  const filler = skeleton?.filler ?? "";
  // With a second key in the map, a rule that is content with one good key shows itself.
  const companion = Object.fromEntries(
    harmlessKeys(site)
      .slice(0, 1)
      .map((key) => [key, filler]),
  );
  return Array.from(keysToTry(config, site.crd.spec.names.kind), ([key, role]) => {
    const value = site.shape === "map" ? { ...companion, [key]: filler } : key;
    return { key, role, value, object: skeleton?.holding(value) };
  });
}

/** What a whole object showed: each rule's result at the target, and whether anything at all was refused. */
function observe(judge: Judge, object: JsonObject, { at }: Skeleton): [Map<ValidationRule, Result>, boolean] {
  const results = new Map<ValidationRule, Result>();
  const onRule = ({ rule, path, result }: RuleOutcome): void => {
    if (jsonEquals(path, at)) results.set(rule, result);
  };
  return [results, judge.judge(object, { onRule }).causes.length > 0];
}

function wrongRule(config: Config, site: LabelSite, demand: Demand, wrong: [DerivedCase, Result][]): Diagnostic[] {
  if (!wrong[0]) return [];
  const [{ key, role }, result] = wrong[0];
  const subject = `${demand.rule ? "the" : "the missing"} rule for ${describeEntry(demand.entry)}`;
  const others = wrong.length > 1 ? `; it is wrong on ${counted(wrong.length - 1, "more key")}` : "";
  const message =
    `at ${describePlace(site)}, ${subject} ${VERBS[result]} ${JSON.stringify(key)} (${role}), ` +
    `which the config ${VERBS[expectedResult(demand, key)]}${others}`;
  return [error("derived-case", message, { ...config.locate(demand.entry.at), field: formatPath(site.path) })];
}

/** The objection of the CRD itself, at the target, to a key. */
function foreignCause(judge: Judge, site: LabelSite, skeleton: Skeleton, key: string): LocatedCause | undefined {
  const { at, filler, holding } = skeleton;
  return refusalCauses(judge.judge(holding(site.shape === "map" ? { [key]: filler } : key))).find(
    ({ path, rule }) =>
      jsonEquals(path.slice(0, at.length), at) && !(rule && site.demands.some((demand) => demand.rule === rule)),
  );
}

function shadowedLabels(
  config: Config,
  judge: Judge,
  site: LabelSite,
  skeleton: Skeleton,
  refused: Set<string>,
): Diagnostic[] {
  return config.domains
    .flatMap((domain) => allowedLabels(config, domain, site.crd.spec.names.kind))
    .flatMap(({ key, at }) => {
      const cause = refused.has(key) && foreignCause(judge, site, skeleton, key);
      if (!cause) return [];
      const message = `${JSON.stringify(key)} is listed, but another check at ${describePlace(site)} refuses it: ${cause.message}`;
      return warning("label-refused", message, { ...config.locate(at), field: formatPath(site.path) });
    });
}

function noSkeleton(config: Config, site: LabelSite): Diagnostic {
  const message = `no valid object could be built around ${describePlace(site)}, so its label rules were judged on that node alone`;
  return warning("no-valid-object", message, {
    ...config.locate(site.demands[0]?.entry.at),
    field: formatPath(site.path),
    hint: "A fixture can show that the rules hold in a whole object.",
  });
}

/** Tries every listed label and the near misses at a target, and compares each rule's answer with the config's. */
export function runDerivedCases(config: Config, judge: Judge, site: LabelSite): DerivedRun {
  if (site.demands.length === 0) return { site, cases: [], diagnostics: [] };
  const { kubernetes } = config;
  const served = site.crd.spec.versions[site.versionIndex]?.served === true;
  const skeleton = served ? buildSkeleton(site, judge, { kubernetes }) : undefined;
  const cases = casesAt(config, site, skeleton);
  const trials = site.demands.map((demand) => ({
    demand,
    alone: demand.rule ? ruleAlone(site, demand.rule, kubernetes) : (): Result => "passed",
    wrong: [] as [DerivedCase, Result][],
  }));
  const refused = new Set<string>();
  for (const derived of cases) {
    const [results, isRefused] = skeleton && derived.object ? observe(judge, derived.object, skeleton) : [];
    if (isRefused) refused.add(derived.key);
    for (const { demand, alone, wrong } of trials) {
      // A key that breaks the schema, such as one that is too long, keeps the server from running any rule.
      const result = (demand.rule && results?.get(demand.rule)) ?? alone(derived.value);
      if (result !== expectedResult(demand, derived.key)) wrong.push([derived, result]);
    }
  }
  const diagnostics = trials.flatMap(({ demand, wrong }) => wrongRule(config, site, demand, wrong));
  if (skeleton) diagnostics.push(...shadowedLabels(config, judge, site, skeleton, refused));
  else if (served) diagnostics.push(noSkeleton(config, site));
  return { site, cases, diagnostics };
}
