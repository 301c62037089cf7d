import { applyDefaults } from "../admission/object/defaults.ts";
import { type Diagnostic, error } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { cloneJson, type Json, stringifyJson } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import type { Meaning, Write } from "../config/rule-origin.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { childSchema, formatPath, type SchemaPath, type SchemaStep, schemaAt } from "../crd/path.ts";
import { structuralOf } from "../crd/structural.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { isTypedFormat } from "../crd/walk.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type Result, VERBS, worstResult } from "./results.ts";
import { describePlace } from "./wording.ts";

/** The cases of one named rule at one node. */
export interface NamedRun {
  meaning: Meaning;
  /** Its rules, which stand on that node or below it. */
  injected: InjectedRule[];
  /** Each case, with its defaults, and what the rules said of it. */
  results: Map<Write, Result>;
  diagnostics: Diagnostic[];
}

/** What decides how a rule sees a value. The other keywords could only keep a case from reaching the rule. */
const SEEN_KEYWORDS = [
  "type",
  "nullable",
  "default",
  "x-kubernetes-int-or-string",
  "x-kubernetes-preserve-unknown-fields",
  "x-kubernetes-list-type",
  "x-kubernetes-list-map-keys",
] as const;

/** A node with only the parts that are read, and no rules but those given for each node. */
function narrowed(schema: Schema, reads: readonly SchemaPath[], rules: ReadonlyMap<Schema, ValidationRule[]>): Schema {
  const isWhole = reads.some((path) => path.length === 0);
  const below = (step: SchemaStep, paths: readonly SchemaPath[]): Schema | undefined => {
    const child = childSchema(schema, step);
    return child && narrowed(child, isWhole ? [[]] : paths.map((path) => path.slice(1)), rules);
  };
  const byName = groupBy(reads, ([step]) => (step?.kind === "property" ? step.name : undefined));
  const names = isWhole
    ? Object.keys(schema.properties ?? {})
    : [...byName.keys()].filter((name) => name !== undefined);
  return {
    ...Object.fromEntries(SEEN_KEYWORDS.map((keyword) => [keyword, schema[keyword]])),
    format: isTypedFormat(schema.format) ? schema.format : undefined,
    items: below({ kind: "items" }, reads),
    additionalProperties: below({ kind: "values" }, reads),
    properties: Object.fromEntries(
      names.map((name) => [name, below({ kind: "property", name }, byName.get(name) ?? [])]),
    ),
    "x-kubernetes-validations": rules.get(schema) ?? [],
  } as Schema;
}

function schemaFor({ meaning, injected }: Pick<NamedRun, "meaning" | "injected">, rules: ValidationRule[]): Schema {
  const { version } = injected[0] as InjectedRule;
  const byNode = new Map<Schema, ValidationRule[]>();
  for (const [index, rule] of rules.entries()) {
    const { schema } = injected[index] as InjectedRule;
    byNode.set(schema, [...(byNode.get(schema) ?? []), rule]);
  }
  return narrowed(schemaAt(version.schema, meaning.path) ?? {}, meaning.reads, byNode);
}

/** Runs some rules in place of a named rule's own, and gives the worst of their results. */
export function rulesAlone(
  run: Pick<NamedRun, "meaning" | "injected">,
  rules: ValidationRule[],
  kubernetes: Kubernetes,
): (write: Write) => Result {
  const schema = schemaFor(run, rules);
  return (write) => worstResult(schema, write, kubernetes) ?? "passed";
}

function casesOf(meaning: Meaning, injected: InjectedRule[]): Write[] {
  const node = structuralOf(schemaFor({ meaning, injected }, []));
  const defaulted = (given: Json): Json => {
    const value = cloneJson(given);
    applyDefaults(value, node);
    return value;
  };
  const cases = meaning
    .cases()
    .map(({ value, old }) => ({ value: defaulted(value), ...(old !== undefined && { old: defaulted(old) }) }));
  return [...new Map(cases.map((write) => [stringifyJson(write), write])).values()];
}

function firstError(config: Config, { meaning, injected, results }: Omit<NamedRun, "diagnostics">): Diagnostic[] {
  for (const [write, result] of results) {
    const wanted = meaning.holds(write) ? "passed" : "failed";
    if (result === wanted || (result === "errored" && wanted === "failed" && meaning.mayErr)) continue;
    const site = { ...(injected[0] as InjectedRule), path: meaning.path };
    const change = write.old === undefined ? "" : `a change from ${stringifyJson(write.old)} to `;
    const found = `${VERBS[result]} ${change}${stringifyJson(write.value)}`;
    const message = `at ${describePlace(site)}, the CEL for this entry ${found}, which the entry ${VERBS[wanted]}`;
    return [error("derived-case", message, { ...config.locate(site.origin.entry.at), field: formatPath(site.path) })];
  }
  return [];
}

/** Tries each named rule on small values and updates, and compares its answers with its meaning. */
export function runNamedCases(config: Config, all: readonly InjectedRule[]): NamedRun[] {
  const byMeaning = groupBy(all, ({ origin }) => (origin.kind === "named" ? origin.meaning : undefined));
  return [...byMeaning].flatMap(([meaning, injected]) => {
    if (!meaning) return [];
    reportProgress(`Checking the named rules at ${formatPath(meaning.path)}`);
    const rules = injected.map(({ rule }) => rule);
    const resultOf = rulesAlone({ meaning, injected }, rules, config.kubernetes);
    const results = new Map(casesOf(meaning, injected).map((write) => [write, resultOf(write)]));
    const run = { meaning, injected, results };
    return { ...run, diagnostics: firstError(config, run) };
  });
}
