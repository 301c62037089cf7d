import type { Code } from "../common/codes/index.ts";
import type { InjectedRule } from "../config/targets.ts";
import { CrdModel } from "../crd/model.ts";
import { ruleOn } from "../crd/rules.ts";
import { nodeSiteAt, nodeSites, ruleSite, ruleSites } from "../crd/sites.ts";
import type { Crd } from "../crd/types.ts";
import { kubernetesOf, type VersionOptions } from "../kube/versions.ts";
import { blankColumn } from "./blank-column.ts";
import type { LintCheck, LintWarning, Subject } from "./check.ts";
import { allowListOutsideDomain, bareDomainSuffix } from "./domains.ts";
import { duplicateEntry, duplicateRule } from "./duplicates.ts";
import { emptyObject } from "./empty-object.ts";
import { impossibleEnum } from "./impossible-enum.ts";
import { ineffectiveKeyword } from "./ineffective-keyword.ts";
import { lostInStorage } from "./lost-in-storage.ts";
import { markerLines } from "./markers.ts";
import { ruleMissingInVersion } from "./rule-missing-in-version.ts";
import { runTimeCost } from "./run-time-cost.ts";
import { tooLargeForApply } from "./too-large-for-apply.ts";
import { unappliedDefault } from "./unapplied-default.ts";
import { ungroupedAlternatives } from "./ungrouped-alternatives.ts";
import { unguardedOptionalField } from "./unguarded-optional-field.ts";
import { unmergeableSet } from "./unmergeable-set.ts";
import { contradictoryKeywords, contradictoryRules } from "./values/index.ts";
import { createBenches } from "./writes/bench.ts";
import { cannotCreate } from "./writes/cannot-create.ts";
import { cannotUpdate } from "./writes/cannot-update.ts";
import { unsetAndSet } from "./writes/unset-and-set.ts";

export type CodedWarning = LintWarning & { code: Code };

/** Those that have something to say of a single rule. */
const RULE_CHECKS: readonly LintCheck[] = [
  duplicateEntry,
  duplicateRule,
  bareDomainSuffix,
  allowListOutsideDomain,
  ungroupedAlternatives,
  unguardedOptionalField,
  contradictoryRules,
  cannotCreate,
  cannotUpdate,
  unsetAndSet,
  ruleMissingInVersion,
  runTimeCost,
];

const CHECKS: readonly LintCheck[] = [
  ineffectiveKeyword,
  impossibleEnum,
  contradictoryKeywords,
  emptyObject,
  unmergeableSet,
  blankColumn,
  unappliedDefault,
  ...RULE_CHECKS,
  lostInStorage,
  tooLargeForApply,
];

function runChecks(checks: readonly LintCheck[], given: Omit<Subject, "benchOf">): CodedWarning[] {
  const subject = { ...given, benchOf: createBenches(given.kubernetes) };
  return checks.flatMap(({ code, run }) =>
    run(subject).map(({ marker, ...found }) => {
      const [line] = markerLines(subject.crd.document, marker);
      return { code, ...found, ...(line && { hint: `${found.hint}\n${line}` }) };
    }),
  );
}

/** What is suspect in a CRD, whether or not it would install. */
export function lintCrd(document: Crd, options: VersionOptions = {}): CodedWarning[] {
  const crd = new CrdModel(document);
  const nodes = crd.versions.flatMap(nodeSites);
  return runChecks(CHECKS, { crd, kubernetes: kubernetesOf(options), nodes, rules: nodes.flatMap(ruleSites) });
}

/**
 * What is suspect in the rules that a config gave a CRD; the rest of it is not looked at. Of a named rule, only the cost
 * is the user's doing, and label rules are just what the config asked for.
 */
export function lintRules(document: Crd, injected: readonly InjectedRule[], options: VersionOptions): CodedWarning[] {
  const crd = new CrdModel(document);
  const subjectOf = (kind: InjectedRule["origin"]["kind"]): Omit<Subject, "benchOf"> => {
    const rules = injected.flatMap(({ version: { index }, path, rule, origin }) => {
      const version = crd.versions[index];
      const site = version && origin.kind === kind ? nodeSiteAt(version, path) : undefined;
      return (site && ruleSite(site, ruleOn(site.node, rule))) ?? [];
    });
    return { crd, kubernetes: kubernetesOf(options), nodes: [], rules };
  };
  return [...runChecks(RULE_CHECKS, subjectOf("custom")), ...runChecks([runTimeCost], subjectOf("named"))];
}
