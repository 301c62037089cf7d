import { type Diagnostic, error } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { stringifyJson } from "../common/json.ts";
import { reportProgress } from "../common/progress.ts";
import type { Meaning, Write } from "../config/rule-origin.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import { formatPath, schemaAt } from "../crd/path.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { narrowed } from "./narrowed.ts";
import { type Result, VERBS, worstResult } from "./results.ts";
import { describePlace } from "./wording.ts";

/** The cases of one named rule at one node. */
export interface NamedRun {
  meaning: Meaning;
  /** Its rules, which stand on that node or below it. */
  injected: InjectedRule[];
  /** Each case, and what the rules said of it. */
  results: Map<Write, Result>;
  diagnostics: Diagnostic[];
}

function schemaFor({ meaning, injected }: Pick<NamedRun, "meaning" | "injected">, rules: ValidationRule[]): Schema {
  const { version } = injected[0] as InjectedRule;
  const byNode = new Map<Schema, ValidationRule[]>();
  for (const [index, rule] of rules.entries()) {
    const { schema } = injected[index] as InjectedRule;
    byNode.set(schema, [...(byNode.get(schema) ?? []), rule]);
  }
  return narrowed(schemaAt(version.schema, meaning.path) ?? {}, meaning.reads, {
    rulesOf: (node) => byNode.get(node) ?? [],
  });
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

function casesOf(meaning: Meaning): Write[] {
  return [...new Map(meaning.cases().map((write) => [stringifyJson(write), write])).values()];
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
    const results = new Map(casesOf(meaning).map((write) => [write, resultOf(write)]));
    const run = { meaning, injected, results };
    return { ...run, diagnostics: firstError(config, run) };
  });
}
