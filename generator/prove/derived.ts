import type { Judge, RuleOutcome } from "../admission/types.ts";
import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { type Json, type JsonObject, jsonEquals } from "../common/json.ts";
import { counted } from "../common/wording.ts";
import { aboutNode } from "../config/ignore.ts";
import type { Config } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { whyNeverRun } from "../crd/sites.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type Demand, describeEntry, type LabelSite } from "./label-sites.ts";
import { keysToTry } from "./near-misses.ts";
import { refusedLabels } from "./refused-labels.ts";
import { type Result, VERBS, worstResult } from "./results.ts";
import { buildSkeleton, harmlessKeys, type Skeleton } from "./skeleton.ts";
import { describePlace } from "./wording.ts";

/** One key at one target. What each rule must say of it follows from the site's demands. */
interface DerivedCase {
  key: string;
  /** What the key stands for, such as "a typo". */
  role: string;
  /** What the target holds: the key, or a map with it. */
  value: Json;
  /** The whole object, where one could be built. */
  object: JsonObject | undefined;
}

/** What the rule for one demand said of each of its cases. */
interface Trial {
  demand: Demand;
  results: Map<DerivedCase, Result>;
}

export interface DerivedRun {
  site: LabelSite;
  cases: DerivedCase[];
  trials: Trial[];
  diagnostics: Diagnostic[];
}

/** This many entries try each other's keys too. With all of them together, the work would grow as their square. */
const BATCH_SIZE = 16;

/** Runs one rule on the target node alone, with none of the node's other checks to stand in its way. */
export function ruleAlone(site: LabelSite, rule: ValidationRule, kubernetes: Kubernetes): (value: Json) => Result {
  const bare: Schema = site.shape === "map" ? { type: "object", additionalProperties: { type: "string" } } : {};
  const schema: Schema = { type: "string", ...bare, "x-kubernetes-validations": [rule] };
  return (value) => {
    const keysOnly = site.shape === "map" && Object.fromEntries(Object.keys(value as object).map((key) => [key, ""]));
    return worstResult(schema, { value: keysOnly || value }, kubernetes) ?? "errored";
  };
}

export function expectedResult({ allows }: Demand, key: string): Result {
  return allows(key) ? "passed" : "failed";
}

/** The cases for each entry of the config. */
function casesAt(config: Config, site: LabelSite, skeleton: Skeleton | undefined): Map<Demand["entry"], DerivedCase[]> {
  const filler = skeleton?.filler ?? "";
  // With a second key in the map, a rule that is content with one good key shows itself.
  const [harmless] = harmlessKeys(site);
  const companion = harmless === undefined ? {} : { [harmless]: filler };
  const entries = [...config.domains, ...config.deniedLabels];
  const batches = groupBy(entries.entries(), ([index]) => Math.floor(index / BATCH_SIZE));
  return new Map(
    [...batches.values()].flatMap((numbered) => {
      const batch = numbered.map(([, entry]) => entry);
      const policy = {
        domains: batch.filter((entry) => "labels" in entry),
        deniedLabels: batch.filter((entry) => "key" in entry),
      };
      const cases = Array.from(keysToTry(policy, site.crd.spec.names.kind), ([key, role]) => {
        const value = site.shape === "map" ? { ...companion, [key]: filler } : key;
        return { key, role, value, object: skeleton?.holding(value) };
      });
      return batch.map((entry) => [entry, cases] as const);
    }),
  );
}

/** Each rule's result at the target of a whole object. A key that breaks the schema keeps all rules from running. */
function resultsInObject(judge: Judge, object: JsonObject, { at }: Skeleton): Map<ValidationRule | undefined, Result> {
  const results = new Map<ValidationRule | undefined, Result>();
  const onRule = ({ rule, path, result }: RuleOutcome): void => {
    if (jsonEquals(path, at)) results.set(rule, result);
  };
  judge.judge(object, { onRule });
  return results;
}

function wrongRule(config: Config, site: LabelSite, { demand, results }: Trial): Diagnostic[] {
  const wrong = [...results].filter(([{ key }, result]) => result !== expectedResult(demand, key));
  if (!wrong[0]) return [];
  const [{ key, role }, result] = wrong[0];
  const subject = `${demand.rule ? "the" : "the missing"} rule for ${describeEntry(demand.entry)}`;
  const others = wrong.length > 1 ? `; it is wrong on ${counted(wrong.length - 1, "more key")}` : "";
  const message =
    `at ${describePlace(site)}, ${subject} ${VERBS[result]} ${JSON.stringify(key)} (${role}), ` +
    `which the config ${VERBS[expectedResult(demand, key)]}${others}`;
  return [error("derived-case", message, { ...config.locate(demand.entry.at), field: formatPath(site.path) })];
}

function noSkeleton(config: Config, site: LabelSite): Diagnostic {
  const message = `no valid object could be built around ${describePlace(site)}, so its label rules were judged on that node alone`;
  return warning("no-valid-object", message, {
    ...config.locate(site.demands[0]?.entry.at),
    field: formatPath(site.path),
    about: aboutNode(site),
    hint: "A fixture can show that the rules hold in a whole object.",
  });
}

function neverRun(config: Config, site: LabelSite): Diagnostic[] {
  const obstacle = whyNeverRun(site);
  if (!obstacle) return [];
  const details = { ...config.locate(site.demands[0]?.entry.at), field: formatPath(site.path), about: aboutNode(site) };
  return [error("not-proved", `the label rules at ${describePlace(site)} refuse nothing: ${obstacle}`, details)];
}

/** Tries every listed label and the near misses at a target, and compares each rule's answer with the config's. */
export function runDerivedCases(config: Config, judge: Judge, site: LabelSite): DerivedRun {
  const idle = site.demands.length > 0 ? neverRun(config, site) : [];
  if (site.demands.length === 0 || idle.length > 0) return { site, cases: [], trials: [], diagnostics: idle };
  const { kubernetes } = config;
  const served = site.version.isServed;
  const skeleton = served ? buildSkeleton(site, judge, { kubernetes }) : undefined;
  const casesOf = casesAt(config, site, skeleton);
  const cases = [...new Set(casesOf.values())].flat();
  // A rule sees nothing but its node, so one key of each verdict is enough to show that it runs in a whole object.
  const isAllowed = ({ key }: DerivedCase): boolean => site.demands.every(({ allows }) => allows(key));
  const inObject = new Map(
    [cases.find(isAllowed), cases.find((one) => !isAllowed(one))].map((one) => [
      one,
      skeleton && one?.object && resultsInObject(judge, one.object, skeleton),
    ]),
  );
  const trials = site.demands.map((demand): Trial => {
    const alone = demand.rule ? ruleAlone(site, demand.rule, kubernetes) : (): Result => "passed";
    const resultOf = (one: DerivedCase): Result => inObject.get(one)?.get(demand.rule) ?? alone(one.value);
    return { demand, results: new Map(casesOf.get(demand.entry)?.map((one) => [one, resultOf(one)])) };
  });
  const diagnostics = trials.flatMap((trial) => wrongRule(config, site, trial));
  if (skeleton) diagnostics.push(...refusedLabels(config, site, skeleton));
  else if (served) diagnostics.push(noSkeleton(config, site));
  return { site, cases, trials, diagnostics };
}
